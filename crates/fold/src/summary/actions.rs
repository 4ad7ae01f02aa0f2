//! `[Actions]`: the calls just before the cut, with their outcome.

use foldhash::HashSet;
use pifold_session::Position;

use super::page::Page;
use super::section::{Section, Step, View};
use crate::act::Act;

const SHOWN: usize = 24;
const WIDTH: usize = 80;

#[derive(Clone, Debug, Default)]
pub struct Actions {
    results: Vec<Position>,
}

impl Section for Actions {
    fn heading(&self) -> &'static str {
        "Actions"
    }

    fn step(&mut self, step: &Step) {
        self.results.extend((!step.acts.is_empty()).then_some(step.position));
    }

    fn render(&self, view: &View, page: &mut Page) {
        let results = view.before_cut(&self.results, |&at| at).iter().rev().take(SHOWN * 4);
        let acts = results.flat_map(|&at| view.history.acts(at).into_iter().rev());
        // Of the runs of one command, or the reads or the edits of one file, the last tells how things stand.
        let mut seen = HashSet::default();
        let distinct = acts.filter(|act| match act.effect.paths() {
            paths if paths.is_empty() => seen.insert(act.describe(WIDTH)),
            paths => seen.insert(format!("{} {}", act.tool, paths.join(" "))),
        });
        page.add_latest(distinct.take(SHOWN).map(|act| line(view, &act, WIDTH)));
    }
}

/// Such as `#66 bash npm test (ok, #67)`.
pub fn line(view: &View, act: &Act, room: usize) -> String {
    let (call, result) = (view.pointer(act.call_at), view.pointer(act.result_at));
    format!("{call} {} ({}, {result})", act.describe(room), act.outcome())
}
