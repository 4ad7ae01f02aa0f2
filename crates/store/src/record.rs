//! The notes that the store leaves in the log. `store-format/log.md` spells out their bytes.
//!
//! The state of the store depends on the set of these records alone, not on their order or on repeats. That
//! is what makes repacking safe at any crash, and what would let two stores be merged.

use std::fmt;

use bincode::{Decode, Encode};
use pifold_log::Hash;

/// Names a file for good, wherever it moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Encode, Decode)]
pub struct FileId(pub [u8; 16]);

impl fmt::Display for FileId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

/// Variants are encoded by position: only ever append.
#[derive(Clone, Debug, Encode, Decode)]
pub(crate) enum Record {
    Status(Status),
    Span(Span),
}

/// What has become of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub enum State {
    /// It is at its path.
    Present,
    /// It is gone from there, and the store has the only copy.
    Deleted,
    /// It is being erased from the store.
    Forgetting,
    /// It has been.
    Forgotten,
}

/// Where a file is. Of several, the greatest holds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub(crate) struct Status {
    pub file: FileId,
    pub revision: u64,
    pub state: State,
    pub path: Vec<u8>,
    /// The session's id or, once it is being forgotten, the hash of that in hex.
    pub session: String,
}

/// A place between two pieces of a file. A piece is a line with its newline, or 64 MiB of a longer one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub struct Mark {
    /// How many pieces lie before it.
    pub pieces: u64,
    /// How many bytes they have.
    pub bytes: u64,
    /// The hash chain over them.
    pub head: Hash,
}

impl Mark {
    pub(crate) fn pass(&mut self, piece: Hash, bytes: usize) {
        *self =
            Self { pieces: self.pieces + 1, bytes: self.bytes + bytes as u64, head: self.head.then(piece) };
    }
}

/// The end of a file that has no newline yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub(crate) struct Tail {
    pub hash: Hash,
    pub bytes: u64,
}

/// Pieces that follow one another in one generation of a file.
#[derive(Clone, Debug, Encode, Decode)]
pub(crate) struct Span {
    pub file: FileId,
    pub generation: u32,
    pub start: Mark,
    pub end: Mark,
    pub pieces: Vec<Hash>,
    pub tail: Option<Tail>,
}

impl Record {
    /// The record in `note`, if it is well-formed.
    pub fn parse(note: &[u8]) -> Option<Self> {
        pifold_log::decode(note).filter(|record| match record {
            Self::Span(span) => {
                span.end.pieces.checked_sub(span.start.pieces) == Some(span.pieces.len() as u64)
            }
            Self::Status(_) => true,
        })
    }
}

impl Span {
    /// The length of the file, as far as this span knows it.
    pub fn length(&self) -> u64 {
        self.end.bytes.saturating_add(self.tail.map_or(0, |tail| tail.bytes))
    }
}
