//! A frame before it is written.

use foldhash::HashSet;

use crate::frame::{self, Header};
use crate::{Hash, Index, OBJECT_LIMIT_BYTES};

/// On real sessions, larger frames gain little and make every read slower.
const FULL_BYTES: usize = 1 << 20;

/// A frame that is being put together.
#[derive(Debug, Default)]
pub struct Draft {
    pub(crate) index: Index,
    pub(crate) data: Vec<u8>,
    known: HashSet<Hash>,
}

impl Draft {
    /// Adds an object of at most [`OBJECT_LIMIT_BYTES`], unless the draft has it.
    pub fn put(&mut self, hash: Hash, bytes: &[u8]) {
        assert!(bytes.len() <= OBJECT_LIMIT_BYTES, "the caller splits what is larger");
        if self.known.insert(hash) {
            self.index.hashes.push(hash);
            self.index.lengths.push(bytes.len() as u32);
            self.data.extend_from_slice(bytes);
        }
    }

    /// Adds a note.
    pub fn note(&mut self, bytes: Vec<u8>) {
        self.index.notes.push(bytes);
    }

    /// The size of its objects.
    pub fn bytes(&self) -> usize {
        self.data.len()
    }

    /// Whether it is large enough to be written.
    pub fn is_full(&self) -> bool {
        self.data.len() >= FULL_BYTES
    }

    /// Whether there is nothing to write.
    pub fn is_empty(&self) -> bool {
        self.index.hashes.is_empty() && self.index.notes.is_empty()
    }

    /// The frame's bytes, for the place `offset` in a segment.
    pub(crate) fn pack(&self, offset: u64) -> (Header, Vec<u8>) {
        frame::pack(&self.index, &self.data, offset)
    }
}
