//! What each of pifold's decisions put in the place of a result. A result can be clipped, pruned and written back.

use std::collections::HashMap;

use pifold_fold::{Note, Rule};
use pifold_session::{Block, Body, Branch, Position};

use crate::recorded::Recorded;

pub struct Recap {
    /// The last slot of the decision.
    pub slot: usize,
    /// There is none if the result was written back.
    pub text: Option<String>,
}

/// By result, the oldest first.
pub fn all(branch: &Branch) -> HashMap<Position, Vec<Recap>> {
    let mut all: HashMap<Position, Vec<Recap>> = HashMap::new();
    for decision in Recorded::on(branch).iter().filter(|decision| decision.repeats.is_none()) {
        let Some(record) = decision.record() else { continue };
        let is_reset = Rule::named(&record.why.rule) == Some(Rule::AskedToReset);
        let mut add = |position, text: String| {
            let text = if is_reset { None } else { Some(text) };
            all.entry(position).or_default().push(Recap { slot: decision.span.end - 1, text });
        };
        for slot in &branch.slots()[decision.span.clone()] {
            if let Some(Note::Pending(pending)) = Note::of(&slot.entry.body) {
                for edit in pending.edits {
                    add(edit.position, edit.text);
                }
            } else if let Body::Edit { replacement: Some(blocks), .. } = &slot.entry.body
                && let (Some(position), Some(Block::Text(text))) = (slot.refers_to, blocks.first())
            {
                add(position, text.clone());
            }
        }
    }
    all
}
