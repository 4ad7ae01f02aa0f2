//! One path through the tree, with its entries numbered.

use std::sync::Arc;

use foldhash::HashMap;

use crate::{Body, Entry, EntryId, Position};

/// The entries from a root to a leaf.
#[derive(Clone, Debug, Default)]
pub struct Branch {
    slots: Vec<Slot>,
    /// The slot of each position.
    content: Vec<usize>,
    by_id: HashMap<EntryId, usize>,
}

/// An entry on a branch, with its references to other entries turned into positions.
#[derive(Clone, Debug)]
pub struct Slot {
    /// The entry.
    pub entry: Arc<Entry>,
    /// The entry's own position if it carries content, and otherwise that of the next one that does.
    pub position: Position,
    /// For an edit, its target, if that is on the branch. For a cut, the first position that is kept.
    pub refers_to: Option<Position>,
}

impl Branch {
    /// Makes `entry` the leaf.
    pub fn push(&mut self, entry: Arc<Entry>) -> &Slot {
        let position = self.end();
        let refers_to = match &entry.body {
            Body::Edit { target, .. } => self.position_of(target),
            Body::Compaction(cut) => {
                let first_kept = cut.first_kept.as_ref().and_then(|id| self.slot(id));
                Some(first_kept.map_or(position, |slot| slot.position))
            }
            _ => None,
        };
        let index = self.slots.len();
        if entry.message().is_some() {
            self.content.push(index);
        }
        self.by_id.insert(entry.id.clone(), index);
        self.slots.push(Slot { entry, position, refers_to });
        &self.slots[index]
    }

    /// Every entry, from the root.
    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// The last entry.
    pub fn leaf(&self) -> Option<&Arc<Entry>> {
        self.slots.last().map(|slot| &slot.entry)
    }

    /// The position that the next entry with content will have.
    pub fn end(&self) -> Position {
        Position::after(self.content.len())
    }

    /// The entry `#N`.
    pub fn at(&self, position: Position) -> Option<&Arc<Entry>> {
        self.content.get(position.index()).map(|&index| &self.slots[index].entry)
    }

    /// The entry with this id, if it is on the branch.
    pub fn slot(&self, id: &EntryId) -> Option<&Slot> {
        self.by_id.get(id).map(|&index| &self.slots[index])
    }

    /// The position of the entry with this id, if it is on the branch and carries content.
    pub fn position_of(&self, id: &EntryId) -> Option<Position> {
        self.slot(id).filter(|slot| slot.entry.message().is_some()).map(|slot| slot.position)
    }
}

impl FromIterator<Arc<Entry>> for Branch {
    fn from_iter<I: IntoIterator<Item = Arc<Entry>>>(entries: I) -> Self {
        let entries = entries.into_iter();
        let mut branch = Self::default();
        branch.by_id.reserve(entries.size_hint().0);
        for entry in entries {
            branch.push(entry);
        }
        branch
    }
}
