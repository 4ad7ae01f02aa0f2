//! The facts in the context, kept up to date entry by entry.

use foldhash::HashMap;
use pifold_fold::{History, Note};
use pifold_session::{Body, Position, Slot};

use super::facts::{self, Fact};
use crate::cut;

#[derive(Default)]
pub struct Shown {
    standings: HashMap<Fact, Standing>,
    /// What each position adds to the context.
    by_position: Vec<Vec<Fact>>,
    summary: Vec<Fact>,
    /// How many positions lie behind the latest cut.
    start: usize,
}

#[derive(Default)]
struct Standing {
    /// How often it stands in the context.
    copies: usize,
    /// Whether the conversation itself had it, and not just a summary or a recap.
    is_original: bool,
}

impl Shown {
    /// Whether any entry so far had `fact`.
    pub fn ever_had(&self, fact: Fact) -> bool {
        self.standings.get(&fact).is_some_and(|standing| standing.is_original)
    }

    /// Whether the next request has it.
    pub fn has(&self, fact: Fact) -> bool {
        self.standings.get(&fact).is_some_and(|standing| standing.copies > 0)
    }

    /// Takes in `slot`, which has just become the leaf of `history`.
    pub fn follow(&mut self, slot: &Slot, history: &History) {
        match (&slot.entry.body, slot.refers_to) {
            (Body::Message(_), _) => {
                let facts = facts_at(history, slot.position);
                self.add(&facts, true);
                self.by_position.push(facts);
            }
            (Body::Edit { .. }, Some(target)) => self.revise(history, target),
            (body, _) => {
                if let Some(Note::Pending(decision)) = Note::of(body) {
                    for edit in &decision.edits {
                        self.revise(history, edit.position);
                    }
                }
                if let Some((summary, _)) = cut::read(slot) {
                    self.cut(history, &summary);
                }
            }
        }
    }

    fn cut(&mut self, history: &History, summary: &str) {
        let facts = facts::in_text(summary);
        self.add(&facts, false);
        let old = std::mem::replace(&mut self.summary, facts);
        self.remove(&old);

        // A cut may also keep more than the one before it did.
        let start = history.ledger().start.index();
        let before = std::mem::replace(&mut self.start, start);
        for index in before.min(start)..before.max(start) {
            self.revise(history, Position::after(index));
        }
    }

    fn revise(&mut self, history: &History, position: Position) {
        if position.index() < self.by_position.len() {
            let facts = facts_at(history, position);
            self.add(&facts, false);
            let old = std::mem::replace(&mut self.by_position[position.index()], facts);
            self.remove(&old);
        }
    }

    fn add(&mut self, facts: &[Fact], are_original: bool) {
        for &fact in facts {
            let standing = self.standings.entry(fact).or_default();
            standing.copies += 1;
            standing.is_original |= are_original;
        }
    }

    fn remove(&mut self, facts: &[Fact]) {
        for &fact in facts {
            self.standings.entry(fact).and_modify(|standing| standing.copies -= 1);
        }
    }
}

fn facts_at(history: &History, position: Position) -> Vec<Fact> {
    match history.sent(position) {
        Some(message) if position >= history.ledger().start => facts::in_message(message),
        _ => Vec::new(),
    }
}
