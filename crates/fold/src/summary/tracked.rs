//! `[Tracked commands]`: the latest runs of the programs in the `trackCommands` setting.

use pifold_session::Position;

use super::actions;
use super::page::Page;
use super::section::{Section, Step, View};
use crate::act::{Act, Effect};
use crate::text::shell;

const SHOWN: usize = 48;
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
        if step.acts.iter().any(|act| matches!(act.effect, Effect::Run(_))) {
            self.runs.push(step.position);
        }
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
        let (mut seen, mut lines) = (foldhash::HashSet::default(), Vec::new());
        for &at in view.before_cut(&self.runs, |&at| at).iter().rev() {
            let Some(message) = view.history.glance(at) else { continue };
            view.history.glance_at_acts(at, &message, |acts| {
                for act in acts.iter().filter(|act| is_tracked(act)) {
                    let is_latest_run = seen.insert(act.describe(WIDTH));
                    if is_latest_run && lines.len() < SHOWN {
                        lines.push(actions::line(view, act, WIDTH));
                    }
                }
            });
            if lines.len() == SHOWN {
                break;
            }
        }
        page.add_latest(lines.into_iter());
    }
}
