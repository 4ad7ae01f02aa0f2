//! The store's vectors: adding to them, changing their model, and erasing what was forgotten.
//!
//! While the model changes there are two sets. The old one answers queries, and the new one grows beside it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use parking_lot::Mutex;
use pifold_search::FileKey;
use pifold_search::meaning::{Batch, Index, Model, Tier};

use super::plan::bytes_left;
use super::slot::Slot;
use crate::error::Error;
use crate::reader::FileEnd;
use crate::sessions::Sessions;

pub(crate) struct Vectors {
    /// Held for each change, from asking the store which files it has until the change is on the disk. So a
    /// purge finds every batch of a file that was forgotten before it. A query does not take it.
    sessions: Mutex<Sessions>,
    current: Slot,
    next: Slot,
}

/// That of the vectors in use, and that of those which are to replace them.
pub(crate) fn folders_in(store: &Path) -> [PathBuf; 2] {
    ["derived/meaning", "derived/meaning-next"].map(|name| store.join(name))
}

impl Vectors {
    pub fn new(sessions: Sessions, store: &Path) -> Self {
        let [current, next] = folders_in(store).map(Slot::new);
        Self { sessions: Mutex::new(sessions), current, next }
    }

    /// The index that `model` made, if there is one.
    pub fn of_model(&self, model: &str) -> Option<Arc<Index>> {
        self.all().find(|index| index.model().name == model)
    }

    /// The one that answers queries first.
    pub fn all(&self) -> impl Iterator<Item = Arc<Index>> {
        [&self.current, &self.next].into_iter().filter_map(Slot::index)
    }

    /// Has the indexes be read from their folders again, as they must be after a failed write.
    pub fn close(&self) {
        self.current.close();
        self.next.close();
    }

    /// Makes an index for `model`. That of another model stays, since queries can still be embedded for it.
    pub fn start_for(&self, model: Model) -> io::Result<Arc<Index>> {
        let _changing = self.sessions.lock();
        // A sync may have made it since the caller looked.
        if let Some(index) = self.of_model(&model.name)
            && index.model().fingerprint == model.fingerprint
        {
            return Ok(index);
        }
        match self.current.index() {
            Some(current) if current.model().name != model.name => self.next.claim(model),
            _ => self.current.claim(model),
        }
    }

    /// Ends a change to `model` once its vectors cover all that the old ones do, or a change that was called off.
    pub fn settle_on(&self, model: &str) -> io::Result<()> {
        let sessions = self.sessions.lock();
        let Some(next) = self.next.index() else { return Ok(()) };
        if next.model().name != model {
            return self.next.remove();
        }
        let has_caught_up = match self.current.index() {
            Some(current) => sessions.ends().iter().all(|end| is_as_far(&next, &current, end)),
            None => true,
        };
        if has_caught_up { self.current.take_from(&self.next) } else { Ok(()) }
    }

    /// Adds a batch of `file` to `index`, unless the file was forgotten or the index closed while the batch was being
    /// embedded.
    pub fn add(
        &self,
        index: &Index,
        file: FileKey,
        batch: &Batch,
        embedded: &[(&str, Vec<f32>)],
    ) -> io::Result<()> {
        let sessions = self.sessions.lock();
        let is_open = self.all().any(|open| std::ptr::eq(&*open, index));
        if !is_open || sessions.end_of(file).is_none() {
            return Ok(());
        }
        let added = index.add(batch, embedded);
        if added.is_err() {
            self.close();
        }
        added
    }

    /// Whether there are vectors of a file that the store no longer has.
    pub fn has_forgotten_files(&self) -> bool {
        self.all().any(|index| !index.files().is_subset(&kept_files(&self.sessions.lock())))
    }

    /// Leaves no vector that comes only from such files: a vector gives away much of its text.
    pub fn purge(&self) -> Result<(), Error> {
        let sessions = self.sessions.lock();
        let kept = kept_files(&sessions);
        let (current, next) = (purge(&self.current, &kept), purge(&self.next, &kept));
        current?;
        next
    }
}

fn is_as_far(index: &Index, other: &Index, end: &FileEnd) -> bool {
    Tier::ALL.into_iter().all(|tier| bytes_left(Some(index), end, tier) <= bytes_left(Some(other), end, tier))
}

fn purge(slot: &Slot, kept: &HashSet<FileKey>) -> Result<(), Error> {
    if let Some(index) = slot.index()
        && index.retain(kept).is_ok()
    {
        return Ok(());
    }
    // What cannot be read, or written anew, goes whole.
    slot.remove().map_err(|cause| Error::Refused(format!("cannot erase {}: {cause}", slot.folder.display())))
}

fn kept_files(sessions: &Sessions) -> HashSet<FileKey> {
    sessions.ends().iter().map(|end| end.file).collect()
}
