//! What the model is sent.

use pifold_fold::History;
use pifold_session::{Branch, EntryId, Message, Position, Role, Slot, Tokens};

use crate::Cut;

/// One request, but for the system prompt and the tools.
#[derive(Debug)]
#[non_exhaustive]
pub struct Context {
    /// The reply that answered it, unless it is still to be sent.
    pub answered_by: Option<Position>,
    /// The size of the system prompt and the tools, if the session records them.
    pub system: Tokens,
    /// The cut whose summary comes first.
    pub cut: Option<Cut>,
    /// What follows the summary.
    pub messages: Vec<Sent>,
    /// The estimated size of it all.
    pub tokens: Tokens,
}

/// An entry, as the model is sent it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Sent {
    /// Its `#N`.
    pub position: Position,
    /// Pi's id for it.
    pub entry: EntryId,
    /// Its content, with every edit applied.
    pub message: Message,
    /// Whether pifold has put something shorter in its place.
    pub is_pruned: bool,
    /// Whether Pi or another extension has replaced it.
    pub is_edited: bool,
}

impl Context {
    /// The request that the first reply at or after `at` answered. With no such reply, the next request.
    ///
    /// Decisions that are still pending count, since the extension applies them to every request.
    pub fn of(branch: &Branch, at: Option<Position>) -> Self {
        let answers = |slot: &Slot| {
            let is_reply =
                slot.entry.message().is_some_and(|message| matches!(message.role, Role::Assistant(_)));
            is_reply && at.is_some_and(|at| slot.position >= at)
        };
        let mut history = History::default();
        let before = branch.slots().iter().take_while(|slot| !answers(slot));
        before.for_each(|slot| history.push(slot.entry.clone()));

        let sent = |position: Position| {
            let entry = branch.at(position)?;
            Some(Sent {
                position,
                entry: entry.id.clone(),
                message: history.sent(position)?.clone(),
                is_pruned: history.is_pruned(position),
                is_edited: history.visible(position) != entry.message(),
            })
        };
        Self {
            answered_by: Some(history.end()).filter(|&end| end < branch.end()),
            system: history.ledger().system,
            cut: Cut::all(history.branch()).pop(),
            messages: history.ledger().start.until(history.end()).filter_map(sent).collect(),
            tokens: history.ledger().estimate(),
        }
    }
}
