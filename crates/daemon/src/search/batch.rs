//! A stored file's lines, a few at a time, so that nobody holds the store for long.

use bincode::{Decode, Encode};
use pifold_store::{Archive, Generation, Hash, Mark, StoredFile};

const LIMIT_BYTES: usize = 1 << 20;

/// How much there is of a file. It changes whenever the file's content does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub(super) struct Extent {
    pub generation: u32,
    pub bytes: u64,
    /// The end of the last line that has its newline.
    pub end: Mark,
}

pub(super) struct Batch {
    pub extent: Extent,
    /// Those that the log has lost are left out.
    pub pieces: Vec<Piece>,
    pub is_last: bool,
}

/// A copy of the store's, which would keep a whole frame in memory.
pub(super) struct Piece {
    pub number: u64,
    pub hash: Hash,
    pub bytes: Vec<u8>,
}

impl Extent {
    pub fn of(generation: &Generation) -> Self {
        Self { generation: generation.number, bytes: generation.bytes(), end: generation.end }
    }
}

impl Batch {
    /// The pieces of the latest generation from the `first`, counted from 0.
    pub fn read(archive: &Archive, file: &StoredFile, first: u64) -> Self {
        let extent = Extent::of(file.latest());
        let (mut pieces, mut bytes) = (Vec::new(), 0);
        for piece in archive.pieces(file, file.latest(), first).flatten() {
            if bytes >= LIMIT_BYTES {
                return Self { extent, pieces, is_last: false };
            }
            bytes += piece.bytes.len();
            pieces.push(Piece { number: piece.number, hash: piece.hash, bytes: piece.bytes.to_vec() });
        }
        Self { extent, pieces, is_last: true }
    }
}
