//! `[Tracked commands]`: the latest runs of the programs in the `trackCommands` setting.

use pifold_session::Position;

use super::actions;
use super::page::Page;
use super::section::{Section, Step, View};
use crate::act::{Act, Effect};
use crate::text::shell;

const WIDTH: usize = 160;

#[derive(Clone, Debug, Default)]
pub struct Tracked {
    runs: Vec<Position>,
}

impl Section for Tracked {
    fn heading(&self) -> &'static str {
        "Tracked commands"
    }

    fn step(&mut self, step: &Step) {
        let is_run = step.acts.iter().any(|act| matches!(act.effect, Effect::Run(_)));
        self.runs.extend(is_run.then_some(step.position));
    }

    fn render(&self, view: &View, page: &mut Page) {
        let programs = &view.params.track_commands;
        if programs.is_empty() {
            return;
        }
        let is_tracked = |act: &Act| {
            let Effect::Run(command) = act.effect else { return false };
            let is_listed = |(program, _): (&str, _)| programs.iter().any(|listed| listed == program);
            programs.iter().any(|program| command.contains(program))
                && shell::invocations(command).iter().filter_map(|each| each.command()).any(is_listed)
        };
        let mut seen = foldhash::HashSet::default();
        let runs = view.before_cut(&self.runs, |&at| at).iter().rev().flat_map(|&at| view.history.acts(at));
        let distinct = runs.filter(is_tracked).filter(|act| seen.insert(act.describe(WIDTH)));
        page.add_latest(distinct.map(|act| actions::line(view, &act, WIDTH)));
    }
}
