//! `[Actions]`: the calls just before the cut, with their outcome.

use pifold_session::Position;

use super::page::Page;
use super::section::{Section, Step, View};
use crate::act::Act;

const SHOWN: usize = 24;

#[derive(Debug, Default)]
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
        let mut acts: Vec<Act> = results.flat_map(|&at| view.history.acts(at).into_iter().rev()).collect();
        acts.dedup_by_key(|act| (act.describe(WIDTH), act.failed));
        page.add_latest(acts.iter().take(SHOWN).map(|act| line(view, act, WIDTH)));
    }
}

const WIDTH: usize = 80;

/// Such as `#66 bash npm test (ok, #67)`.
pub fn line(view: &View, act: &Act, room: usize) -> String {
    let outcome = if act.failed { "failed" } else { "ok" };
    format!(
        "{} {} ({outcome}, {})",
        view.pointer(act.call_at),
        act.describe(room),
        view.pointer(act.result_at)
    )
}
