//! The cuts on a branch, and what the fold gives in the place of one.

use pifold_fold::{Fold, Note, Params, Record};
use pifold_session::{Body, Branch, EntryId, Position, Slot};

use crate::recorded::Recorded;
use crate::{Diff, Kind, Side};

/// A cut, whoever made it.
#[derive(Clone, Debug)]
pub struct Cut {
    /// Its number on the branch, from 1.
    pub number: usize,
    /// The `N` of the last `#N` before it.
    pub after: usize,
    /// The first position that it kept.
    pub kept_from: Position,
    /// What the model is sent in place of the rest.
    pub summary: String,
    /// Its record, if pifold made it.
    pub record: Option<Record>,
    /// Whether it is in effect, though Pi has yet to write it as a compaction.
    pub is_pending: bool,
    /// The last of its entries.
    pub entry: EntryId,
    /// How many of the branch's slots come before it.
    slots_before: usize,
}

impl Cut {
    /// The cuts on `branch`, oldest first.
    pub fn all(branch: &Branch) -> Vec<Self> {
        let all = Recorded::on(branch);
        let mut cuts: Vec<Self> = Vec::new();
        for recorded in all.iter().filter(|recorded| recorded.kind == Kind::Cut) {
            let slots = &branch.slots()[recorded.span.clone()];
            let last = &slots[slots.len() - 1];
            let Some((summary, kept_from)) = read(last) else { continue };
            let is_pending = !matches!(last.entry.body, Body::Compaction(_));
            let slots_before = recorded.repeats.map_or(recorded.span.start, |first| all[first].span.start);
            let shown_before = match recorded.repeats {
                Some(_) => cuts.iter_mut().rfind(|cut| cut.slots_before == slots_before),
                None => None,
            };
            match shown_before {
                Some(cut) => (cut.summary, cut.kept_from, cut.is_pending) = (summary, kept_from, is_pending),
                None => cuts.push(Self {
                    number: cuts.len() + 1,
                    after: last.position.index(),
                    kept_from,
                    summary,
                    record: recorded.record().cloned(),
                    is_pending,
                    entry: last.entry.id.clone(),
                    slots_before,
                }),
            }
        }
        cuts
    }

    /// The summary as it was recorded, as one side of a diff.
    pub fn side(&self) -> Side {
        let author = if self.record.is_some() { "" } else { " (not pifold's)" };
        Side {
            label: format!("cut {} after #{}{author}", self.number, self.after),
            text: self.summary.clone(),
        }
    }

    /// What the fold gives under `params` for the entries of `branch` that this cut was made from.
    ///
    /// One of pifold's cuts is decided again, which may move it. Any other, and one that `params` would not
    /// call for, stays where it is.
    pub fn refold(&self, branch: &Branch, params: &Params) -> String {
        let mut fold: Fold =
            branch.slots()[..self.slots_before].iter().map(|slot| slot.entry.clone()).collect();
        let again = self.record.as_ref().and_then(|record| fold.decide(params, record.trigger)?.summary);
        again.unwrap_or_else(|| fold.summary(self.kept_from, params))
    }
}

/// The summary that `slot` puts into the context, if any, and the first position that it keeps.
pub(crate) fn read(slot: &Slot) -> Option<(String, Position)> {
    match (&slot.entry.body, Note::of(&slot.entry.body)) {
        (Body::Compaction(cut), _) => Some((cut.summary.clone(), slot.refers_to?)),
        (_, Some(Note::Pending(decision))) => {
            // A damaged record may name a position far past the branch's end.
            Some((decision.summary?, decision.record.kept_from?.min(slot.position)))
        }
        _ => None,
    }
}

/// What the last cut on `branch` changed from the one before it, in about a screen of plain text.
pub fn last_cut_diff(branch: &Branch) -> Option<String> {
    let mut cuts = Cut::all(branch);
    let new = cuts.pop()?.side();
    let old = cuts.pop().map_or_else(Side::nothing, |cut| cut.side());
    Some(Diff::of(old, new).brief())
}
