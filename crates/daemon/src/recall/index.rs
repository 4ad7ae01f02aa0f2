//! A keyword index of one open session, in memory. So an entry can be found the moment that it is written,
//! whatever the store is doing, and in a session that is not stored at all.

use std::sync::Arc;

use foldhash::HashSet;
use parking_lot::Mutex;
use pifold_search::{Document, Error, MemoryIndex, Origin, Snapshot, said};
use pifold_session::ContentHash;

use super::seen::{Seen, Shown};

#[derive(Clone, Default)]
pub(crate) struct SessionIndex(Arc<Mutex<Indexed>>);

#[derive(Default)]
struct Indexed {
    index: MemoryIndex,
    /// Each entry's hash, with that of the text which stood in its place.
    versions: HashSet<(ContentHash, Option<ContentHash>)>,
}

impl SessionIndex {
    /// Adds those of `entries` that it lacks. All its documents are of the default file.
    pub(super) fn having<'a>(&self, entries: impl Iterator<Item = &'a Seen>) -> Result<Snapshot, Error> {
        let mut guard = self.0.lock();
        // If this fails, nothing stays that claims to be indexed.
        let Indexed { mut index, mut versions } = std::mem::take(&mut *guard);
        let is_new = |seen: &&Seen| {
            let replacement = match &seen.shown {
                Shown::Original => None,
                Shown::Changed(message) => Some(ContentHash::of(&[said(message).as_bytes()])),
                Shown::Hidden => return false,
            };
            versions.insert((seen.entry.content_hash(), replacement))
        };
        let documents =
            |seen: &Seen| seen.message().map(|it| Document::of(&seen.entry, it, Origin::default()));
        index.extend(entries.filter(is_new).filter_map(documents).flatten())?;
        *guard = Indexed { index, versions };
        Ok(guard.index.snapshot().clone())
    }
}
