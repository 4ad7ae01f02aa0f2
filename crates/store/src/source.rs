//! Reading a session file on disk, as if every scrubbed text were blanked in it. The store never writes to one.

use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;
use std::sync::Arc;

use bincode::{Decode, Encode};
use pifold_log::{Hash, OBJECT_LIMIT_BYTES};
use pifold_scrub::Sieve;
use pifold_session::{Header, Line, Reader};

use crate::{Generation, Mark};

/// What tells, without reading it, that a file has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Stat {
    /// Its inode, which changes when an editor saves it.
    pub inode: u64,
    /// Its length.
    pub bytes: u64,
    /// When it was last written, in seconds and nanoseconds.
    pub modified: (i64, i64),
    /// When its inode last changed, which no program can set back.
    pub changed: (i64, i64),
}

impl From<&Metadata> for Stat {
    fn from(metadata: &Metadata) -> Self {
        Self {
            inode: metadata.ino(),
            bytes: metadata.len(),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        }
    }
}

pub(crate) struct Source {
    file: File,
    sieve: Arc<Sieve>,
    pub stat: Stat,
}

/// The header of the session file at `path`.
#[doc(hidden)]
pub fn header_at(path: &Path) -> Result<Header, pifold_session::Error> {
    Source::open(path, Arc::default())?.header()
}

/// Whether the file at `path` starts with an entry that has a parent, as one does that was deleted while Pi had it open.
#[doc(hidden)]
pub fn starts_in_mid_session(path: &Path) -> bool {
    Source::open(path, Arc::default()).is_ok_and(|source| source.starts_in_mid_session())
}

impl Source {
    pub fn open(path: &Path, sieve: Arc<Sieve>) -> io::Result<Self> {
        // Opening a named pipe would wait for a writer.
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other(if metadata.is_dir() {
                "is a folder"
            } else {
                "is not a regular file"
            }));
        }
        let file = File::open(path)?;
        Ok(Self { stat: Stat::from(&file.metadata()?), file, sieve })
    }

    pub fn header(&self) -> Result<Header, pifold_session::Error> {
        /// As far as Pi looks for one.
        const SEARCHED_BYTES: u64 = 1 << 20;
        let mut reader = Reader::default();
        let mut lines = BufReader::new(self.from(0)?.take(SEARCHED_BYTES));
        let mut line = Vec::new();
        while reader.header().is_none() && lines.read_until(b'\n', &mut line)? > 0 {
            reader.feed(&std::mem::take(&mut line))?;
        }
        reader.pause()?;
        reader.header().cloned().ok_or(pifold_session::Error::NoEntries)
    }

    pub fn starts_in_mid_session(&self) -> bool {
        let Ok(mut pieces) = self.pieces(0) else { return false };
        let Ok(Some(first)) = pieces.next() else { return false };
        matches!(Line::parse(first), Line::Entry(entry) if entry.parent.is_some())
    }

    /// The bytes from `offset` up to the length that the file had when it was opened.
    fn from(&self, offset: u64) -> io::Result<impl Read + '_> {
        (&self.file).seek(SeekFrom::Start(offset))?;
        Ok((&self.file).take(self.stat.bytes.saturating_sub(offset)))
    }

    pub fn pieces(&self, offset: u64) -> io::Result<Pieces<impl Read + '_>> {
        const BUFFER_BYTES: u64 = 128 << 10;
        let capacity = BUFFER_BYTES.min(self.stat.bytes.saturating_sub(offset) + 1) as usize;
        let reader = BufReader::with_capacity(capacity, self.from(offset)?);
        Ok(Pieces { reader, sieve: self.sieve.clone(), piece: Vec::new() })
    }

    /// The hash of the first and the last few of the first `length` bytes. If these are as they were, a file
    /// that has grown is taken to have been appended to.
    pub fn seam(&self, length: u64) -> io::Result<Hash> {
        const EDGE_BYTES: u64 = 4096;
        let edge = EDGE_BYTES.min(length);
        let mut edges = vec![0; 2 * edge as usize];
        let (first, last) = edges.split_at_mut(edge as usize);
        self.file.read_exact_at(first, 0)?;
        self.file.read_exact_at(last, length - edge)?;
        Ok(Hash::of(&edges))
    }

    /// Whether the file starts with every byte of `generation`.
    pub fn starts_with(&self, generation: &Generation) -> io::Result<bool> {
        if self.stat.bytes < generation.bytes() {
            return Ok(false);
        }
        let (mut pieces, mut mark) = (self.pieces(0)?, Mark::default());
        while mark.bytes < generation.end.bytes {
            let Some(piece) = pieces.next()? else { return Ok(false) };
            mark.pass(Hash::of(piece), piece.len());
        }
        let Some(tail) = generation.tail else { return Ok(mark == generation.end) };
        let rest = pieces.next()?.and_then(|piece| piece.get(..tail.bytes as usize));
        Ok(mark == generation.end && rest.is_some_and(|rest| Hash::of(rest) == tail.hash))
    }
}

pub(crate) struct Pieces<R> {
    reader: BufReader<R>,
    sieve: Arc<Sieve>,
    piece: Vec<u8>,
}

impl<R: Read> Pieces<R> {
    /// The next piece, or the unfinished end of the file: see [`is_whole`].
    pub fn next(&mut self) -> io::Result<Option<&[u8]>> {
        self.piece.clear();
        while !is_whole(&self.piece) {
            let buffer = self.reader.fill_buf()?;
            let buffer = &buffer[..buffer.len().min(OBJECT_LIMIT_BYTES - self.piece.len())];
            let length = memchr::memchr(b'\n', buffer).map_or(buffer.len(), |newline| newline + 1);
            if length == 0 {
                break;
            }
            self.piece.extend_from_slice(&buffer[..length]);
            self.reader.consume(length);
        }
        self.sieve.blank(&mut self.piece);
        Ok((!self.piece.is_empty()).then_some(&self.piece))
    }
}

pub(crate) fn is_whole(piece: &[u8]) -> bool {
    piece.ends_with(b"\n") || piece.len() == OBJECT_LIMIT_BYTES
}
