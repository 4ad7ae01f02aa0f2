//! A whole session: its entries, and the tree that they form.

use std::io::Read;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::origin::Origin;
use crate::{Branch, Entry, EntryId, Error, Header, Reader, Warning};

const CHUNK_BYTES: u64 = 1 << 20;

/// A session file's entries. It can grow as the file does.
#[derive(Debug, Default)]
pub struct Session {
    pub(crate) reader: Reader,
    /// The file that has the text, if the entries are outlines.
    pub(crate) origin: Option<Arc<Origin>>,
    entries: Vec<Arc<Entry>>,
    by_id: HashMap<EntryId, usize>,
    missing_parents: HashSet<EntryId>,
    /// How often a new entry has changed the ancestry of an old one.
    reshapes: u64,
}

impl Session {
    /// Reads a whole file.
    pub fn read(source: impl Read) -> Result<Self, Error> {
        let mut session = Self::default();
        session.extend(source)?;
        Ok(session)
    }

    /// Reads what was appended to the file since.
    pub fn extend(&mut self, mut source: impl Read) -> Result<(), Error> {
        let mut chunk = Vec::new();
        while source.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)? > 0 {
            for entry in self.reader.feed(&chunk)? {
                self.add(entry);
            }
            chunk.clear();
        }
        if let Some(entry) = self.reader.pause()? {
            self.add(entry);
        }
        Ok(())
    }

    pub(crate) fn add(&mut self, entry: Entry) -> &Arc<Entry> {
        let is_known = |id: &EntryId| {
            self.entries.last().is_some_and(|last| last.id == *id) || self.by_id.contains_key(id)
        };
        if let Some(parent) = entry.parent.as_ref().filter(|parent| !is_known(parent)) {
            self.missing_parents.insert(parent.clone());
        }
        let replaces_another = self.by_id.insert(entry.id.clone(), self.entries.len()).is_some();
        if self.missing_parents.remove(&entry.id) || replaces_another {
            self.reshapes += 1;
        }
        self.entries.push(Arc::new(entry));
        &self.entries[self.entries.len() - 1]
    }

    /// The header, unless nothing has been read.
    pub fn header(&self) -> Option<&Header> {
        self.reader.header()
    }

    /// The lines that were skipped.
    pub fn warnings(&self) -> &[Warning] {
        self.reader.warnings()
    }

    /// Every entry of every branch, in the file's order.
    pub fn entries(&self) -> &[Arc<Entry>] {
        &self.entries
    }

    /// The entry with this id. Of two, the later one, as in Pi.
    pub fn get(&self, id: &EntryId) -> Option<&Arc<Entry>> {
        self.by_id.get(id).map(|&index| &self.entries[index])
    }

    /// The entries that have no child, in the file's order.
    pub fn leaves(&self) -> impl Iterator<Item = &Arc<Entry>> {
        let parents: HashSet<_> = self.entries.iter().filter_map(|entry| entry.parent.as_ref()).collect();
        self.entries.iter().filter(move |entry| !parents.contains(&entry.id))
    }

    /// The branch that Pi opens: the one that ends at the file's last entry.
    pub fn last_branch(&self) -> Branch {
        self.entries.last().map(|leaf| self.branch(leaf)).unwrap_or_default()
    }

    /// The branch that ends at `leaf`.
    pub fn branch(&self, leaf: &Arc<Entry>) -> Branch {
        self.ancestors(leaf).collect::<Vec<_>>().into_iter().rev().cloned().collect()
    }

    /// The entries that lead from `from` to `leaf`, oldest first, if `leaf` is at or below `from`.
    pub fn path_between(&self, from: &Arc<Entry>, leaf: &Arc<Entry>) -> Option<Vec<Arc<Entry>>> {
        let mut path = Vec::new();
        for entry in self.ancestors(leaf) {
            if Arc::ptr_eq(entry, from) {
                path.reverse();
                return Some(path);
            }
            path.push(entry.clone());
        }
        None
    }

    /// A count that rises whenever a branch built earlier may have become wrong: an id was used again, or a
    /// missing parent turned up.
    pub fn reshapes(&self) -> u64 {
        self.reshapes
    }

    /// From `leaf` to its root. A cycle, on which Pi would hang, ends the walk. Only a reshape can make one.
    fn ancestors<'a>(&'a self, leaf: &'a Arc<Entry>) -> impl Iterator<Item = &'a Arc<Entry>> {
        let mut seen = HashSet::default();
        let mut next = Some(leaf);
        std::iter::from_fn(move || {
            let entry = next?;
            if self.reshapes > 0 {
                let is_new = seen.insert(Arc::as_ptr(entry));
                if !is_new {
                    return None;
                }
            }
            next = entry.parent.as_ref().and_then(|parent| self.get(parent));
            Some(entry)
        })
    }
}
