//! The notes that the store leaves in the log. `store-format/README.md` spells out their bytes.
//!
//! The state of the store depends on the set of these records alone, not on their order or on repeats. That
//! is what makes repacking safe at any crash.

use std::fmt;

use bincode::{Decode, Encode};
use pifold_log::{Hash, OBJECT_LIMIT_BYTES};
use serde::{Deserialize, Serialize};

use crate::fact::Fact;

/// Names a file for good, wherever it moves.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Encode, Decode, Serialize, Deserialize,
)]
pub struct FileId(pub [u8; 16]);

impl fmt::Display for FileId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

/// Variants are encoded by position: only ever append.
#[derive(Clone, Debug, Encode, Decode)]
pub(crate) enum LogRecord {
    Status(Status),
    Span(Span),
    Fact(Fact),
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
    /// The session's id. In a tombstone, the hash of that in hex, or nothing if the session may come back.
    pub session: String,
}

impl Status {
    /// The revision of a forgotten file's tombstone, which no other status can outrank.
    pub const LAST_REVISION: u64 = u64::MAX;
    /// That of a file which lives on in a successor. If another store has forgotten it, that is not lost in a merge.
    pub const REPLACED_REVISION: u64 = u64::MAX - 1;

    /// The first of a file's two tombstones.
    pub fn tombstone(file: FileId, revision: u64, session: String) -> Self {
        Self { file, revision, state: State::Forgetting, path: Vec::new(), session }
    }

    pub fn is_tombstone(&self) -> bool {
        self.state >= State::Forgetting
    }
}

/// A place between two pieces of a file. A piece is a line with its newline, or 64 MiB of a longer one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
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
        self.pieces += 1;
        self.bytes += bytes as u64;
        self.head = self.head.then(piece);
    }
}

/// The end of a file that has no newline yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub(crate) struct Tail {
    pub bytes: u64,
    pub hash: Hash,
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

impl LogRecord {
    /// The record in `note`, if it is well-formed.
    pub fn parse(note: &[u8]) -> Option<Self> {
        pifold_log::decode(note).filter(|record| match record {
            Self::Span(span) => {
                let pieces = span.end.pieces.checked_sub(span.start.pieces);
                span.generation > 0
                    && [span.end.pieces, span.start.bytes, span.end.bytes]
                        .iter()
                        .all(|&count| count < 1 << 62)
                    && pieces == Some(span.pieces.len() as u64)
                    && span.tail.is_none_or(|tail| (1..OBJECT_LIMIT_BYTES as u64).contains(&tail.bytes))
            }
            Self::Status(status) if status.is_tombstone() => status.revision >= Status::REPLACED_REVISION,
            Self::Status(status) => (1..Status::LAST_REVISION).contains(&status.revision),
            Self::Fact(fact) => fact.is_well_formed(),
        })
    }
}

impl Span {
    /// Bounds the pieces in one frame, whose index must stay small even if they are all blank lines.
    pub const FRAME_PIECES: usize = 1 << 15;

    pub fn empty(file: FileId, generation: u32, start: Mark) -> Self {
        Self { file, generation, start, end: start, pieces: Vec::new(), tail: None }
    }

    pub fn push(&mut self, piece: Hash, bytes: usize) {
        self.pieces.push(piece);
        self.end.pass(piece, bytes);
    }

    /// The length of the file, as far as this span knows it.
    pub fn length(&self) -> u64 {
        self.end.bytes + self.tail.map_or(0, |tail| tail.bytes)
    }
}
