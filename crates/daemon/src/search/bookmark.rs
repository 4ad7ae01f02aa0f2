//! How far into a file the index has read. It is committed together with the file's documents.

use bincode::{Decode, Encode};
use pifold_search::{FileKey, Origin};
use pifold_session::{Entry, Line};
use pifold_store::{FileId, Mark};

use super::ForeignEdits;
use super::batch::{Batch, Extent, Piece};
use super::credentials::Credentials;

const NOTED_LINES: usize = 5;

#[derive(Clone, Debug, Default, Encode, Decode)]
pub(crate) struct Bookmark {
    pub(super) generation: u32,
    /// The end of the whole pieces that were read.
    pub(super) mark: Mark,
    /// What there was of the file when it was last read to its end.
    pub(super) covers: Option<Extent>,
    /// How many pieces ended no line, which is what parts their numbers from the lines'.
    splits: u64,
    /// The first few lines that are no entries.
    pub skipped_lines: Vec<u64>,
    edits: ForeignEdits,
    credentials: Credentials,
}

/// An entry, and where it stands.
pub(super) struct Passed {
    pub entry: Entry,
    pub origin: Origin,
    /// Whether its line has its newline. If not, it is passed again next time.
    pub is_whole: bool,
}

impl Bookmark {
    pub(super) fn start_of(generation: u32) -> Self {
        Self { generation, ..Self::default() }
    }

    pub(super) fn decode(bytes: &[u8]) -> Option<Self> {
        pifold_log::decode(bytes)
    }

    /// Whether it has been to the end of the file, so that [`Bookmark::withholds`] can be relied on.
    pub fn has_reached_an_end(&self) -> bool {
        self.covers.is_some()
    }

    /// Whether an entry of its file is kept from the agents of other sessions.
    pub fn withholds(&self, entry: &Entry) -> bool {
        self.edits.touch(entry) || self.credentials.may_be_in(entry)
    }

    /// Moves past `batch`, and gives its entries.
    pub(super) fn pass<'a>(
        &'a mut self,
        file: FileId,
        batch: &'a Batch,
    ) -> impl Iterator<Item = Passed> + 'a {
        let whole_pieces = batch.extent.end.pieces;
        batch.pieces.iter().filter_map(move |piece| self.pass_piece(file, piece, piece.number < whole_pieces))
    }

    fn pass_piece(&mut self, file: FileId, piece: &Piece, is_whole: bool) -> Option<Passed> {
        let origin = Origin {
            file: FileKey(file.0),
            line: piece.number + 1 - self.splits,
            offset: self.mark.bytes,
            length: piece.bytes.len() as u64,
            line_hash: piece.hash.0,
        };
        if is_whole {
            self.splits += u64::from(!piece.bytes.ends_with(b"\n"));
            let (bytes, head) = (origin.offset + origin.length, self.mark.head.then(piece.hash));
            self.mark = Mark { pieces: piece.number + 1, bytes, head };
        }
        match Line::parse(&piece.bytes) {
            Line::Entry(mut entry) => {
                entry.line = origin.line;
                self.edits.absorb(&entry);
                self.credentials.absorb(&entry);
                return Some(Passed { entry, origin, is_whole });
            }
            Line::Flawed(_) if is_whole && self.skipped_lines.len() < NOTED_LINES => {
                self.skipped_lines.push(origin.line);
            }
            _ => {}
        }
        None
    }
}
