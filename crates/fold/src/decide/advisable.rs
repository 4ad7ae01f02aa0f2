//! The results that a model's advice could make a difference to.

use pifold_session::Position;

use super::candidates::is_spared;
use super::{Outputs, Situation, tail};
use crate::Params;
use crate::act::Act;
use crate::history::History;
use crate::summary::Sections;

/// A result with fewer characters than this gets no recap from a model.
const RECAP_FROM_CHARS: usize = 200;
/// Whether a result is still needed can be told once so many turns have followed it.
const SCORE_AFTER_TURNS: usize = 2;

/// The results that the last reply was the first to see.
pub(crate) fn to_recap(history: &History, sections: &Sections, params: &Params) -> Vec<Position> {
    let now = Situation::new(history, sections, params);
    let before_reply =
        tail::replies(history).next().into_iter().flat_map(|reply| now.ledger.start.until(reply));
    let is_result = |&at: &Position| history.visible(at).is_none_or(|message| message.result().is_some());
    let mut batch: Vec<_> = before_reply.rev().take_while(is_result).collect();
    batch.reverse();
    let has_none = |at| history.control().advised(at).is_none_or(|advised| advised.recap.is_none());
    batch.retain(|&at| {
        has_none(at) && prunable(now, at).is_some_and(|act| act.output.len() >= RECAP_FROM_CHARS)
    });
    batch
}

/// The results that have no score since the last prompt, oldest first.
pub(crate) fn to_score(
    history: &History,
    sections: &Sections,
    outputs: &mut Outputs,
    params: &Params,
) -> Vec<Position> {
    let now = Situation::new(history, sections, params);
    let Some(end) = tail::replies(history).nth(SCORE_AFTER_TURNS - 1) else { return Vec::new() };
    let start = now.ledger.start;
    let task = start.until(history.end()).rfind(|&at| tail::is_prompt(history, at)).unwrap_or(start);
    let is_due = |&at: &Position| {
        let score = history.control().advised(at).and_then(|advised| advised.score);
        at < end && score.is_none_or(|score| score.given_at <= task) && prunable(now, at).is_some()
    };
    outputs.catch_up(now);
    outputs.worth_pruning(now).into_iter().filter(is_due).collect()
}

fn prunable(now: Situation<'_>, position: Position) -> Option<Act<'_>> {
    let prunes = now.is_on() && now.params.prune && now.params.can_recall;
    now.history.acts(position).pop().filter(|act| prunes && !is_spared(now, act))
}
