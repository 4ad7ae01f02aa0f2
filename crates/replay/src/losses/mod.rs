//! What cuts and prunes cost: how often the agent used something that its request no longer showed.
//!
//! A recording cannot show the extra turns that a lost detail takes. These counts stand in for them.

mod facts;
mod shown;

use std::iter::Sum;

use pifold_fold::{Effect, History};
use pifold_session::{Branch, Message, strings_in};
use serde::Serialize;

use self::facts::{Fact, add_lines, add_names};
use self::shown::Shown;

/// How much of what a branch's tool calls took from earlier entries was gone from their requests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Losses {
    /// The names in tool calls that an earlier entry had. Each counts once for each reply that uses it.
    pub names_used: usize,
    /// Those of them that the request did not show.
    pub names_unseen: usize,
    /// The edits whose old text has lines that an earlier entry had.
    pub quoting_edits: usize,
    /// Those of them whose request lacked more than half of those lines.
    pub rereads: usize,
}

impl Losses {
    /// Follows `branch` from its root. Each text is read once, when it enters the context.
    pub fn of(branch: &Branch) -> Self {
        let (mut losses, mut history, mut shown) = (Self::default(), History::default(), Shown::default());
        for slot in branch.slots() {
            if let Some(message) = slot.entry.message().filter(|message| message.is_sent()) {
                losses.count_names(message, &shown);
                losses.count_rereads(message, &shown);
            }
            history.push(slot.entry.clone());
            shown.follow(slot, &history);
        }
        losses
    }

    fn count_names(&mut self, reply: &Message, shown: &Shown) {
        let mut names = Vec::new();
        for call in reply.calls() {
            strings_in(&call.arguments, &mut |text| add_names(text, &mut names));
        }
        let (earlier, lost) = earlier_and_lost(names, shown);
        self.names_used += earlier;
        self.names_unseen += lost;
    }

    fn count_rereads(&mut self, reply: &Message, shown: &Shown) {
        for call in reply.calls() {
            let Effect::Edit(changes) = Effect::of(call) else { continue };
            let mut lines = Vec::new();
            for (old, _) in changes.iter().filter_map(|change| change.texts) {
                add_lines(old, &mut lines);
            }
            let (earlier, lost) = earlier_and_lost(lines, shown);
            self.quoting_edits += usize::from(earlier > 0);
            self.rereads += usize::from(lost * 2 > earlier);
        }
    }
}

/// How many different `facts` an earlier entry had, and how many of those the context has lost.
fn earlier_and_lost(mut facts: Vec<Fact>, shown: &Shown) -> (usize, usize) {
    facts.sort_unstable();
    facts.dedup();
    facts.retain(|&fact| shown.ever_had(fact));
    (facts.len(), facts.iter().filter(|&&fact| !shown.has(fact)).count())
}

impl Sum for Losses {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| Self {
            names_used: a.names_used + b.names_used,
            names_unseen: a.names_unseen + b.names_unseen,
            quoting_edits: a.quoting_edits + b.quoting_edits,
            rereads: a.rereads + b.rereads,
        })
    }
}
