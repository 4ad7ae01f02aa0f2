//! Reading the store, from `log/` alone.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use pifold_log::{Disk, Fault, Folder, Hash, Log, NoteId, Object};
use pifold_session::Session;

use crate::manifest::Manifest;
use crate::record::{Record, Span};
use crate::{Error, FileId, Generation, State, StoredFile};

/// A view of a store that never writes. It is safe to open beside a daemon, and on a read-only copy.
pub struct Archive {
    pub(crate) log: Log,
    pub(crate) manifest: Manifest,
}

/// A line of a stored file, or 64 MiB of a longer one.
pub struct Piece {
    /// How many pieces come before it.
    pub number: u64,
    /// The name under which the log has it.
    pub hash: Hash,
    /// Its bytes.
    pub bytes: Object,
}

impl Archive {
    /// Opens the store in the folder `root`. One that does not exist is empty.
    pub fn open(root: &Path) -> Result<Self, Error> {
        Self::on(Folder::at(root))
    }

    /// Opens the log on `disk`.
    pub fn on(disk: Arc<dyn Disk>) -> Result<Self, Error> {
        let mut manifest = Manifest::default();
        let mut take_note =
            |id, note: &[u8]| Record::parse(note).map(|record| manifest.apply(&record, id)).is_some();
        Ok(Self { log: Log::open(disk, &mut take_note)?, manifest })
    }

    /// Every file that was taken in and not forgotten.
    pub fn files(&self) -> impl Iterator<Item = &StoredFile> {
        self.manifest.files.values().filter(|file| file.is_kept())
    }

    /// The file `id`, unless it was forgotten.
    pub fn file(&self, id: FileId) -> Option<&StoredFile> {
        self.manifest.files.get(&id).filter(|file| file.is_kept())
    }

    /// The file that is at `path` now.
    pub fn present_at(&self, path: &Path) -> Option<&StoredFile> {
        self.manifest.present_at(path)
    }

    /// The files that `name` stands for: the one at the absolute `path`, or else those whose session id is
    /// `name`, or else those whose id starts with it.
    pub fn matching(&self, name: &str, path: &Path) -> Vec<&StoredFile> {
        let rules: [&dyn Fn(&StoredFile) -> bool; 4] = [
            &|file| file.path() == path && file.state() == State::Present,
            &|file| file.path() == path,
            &|file| file.status.session == name,
            &|file| !name.is_empty() && file.status.session.starts_with(name),
        ];
        let mut matches =
            rules.into_iter().map(|rule| self.files().filter(|file| rule(file)).collect::<Vec<_>>());
        matches.find(|files| !files.is_empty()).unwrap_or_default()
    }

    /// The one file that [`Archive::matching`] finds.
    pub fn find(&self, name: &str, path: &Path) -> Result<&StoredFile, Error> {
        match self.matching(name, path)[..] {
            [] => Err(Error::Unknown(name.to_owned())),
            [file] => Ok(file),
            ref files => {
                let describe = |file: &&StoredFile| format!("{} ({})", file.path().display(), file.session());
                Err(Error::Ambiguous {
                    name: name.to_owned(),
                    paths: files.iter().take(10).map(describe).collect(),
                })
            }
        }
    }

    /// The hash that stands for everything in the store.
    pub fn root(&self) -> Hash {
        self.manifest.root()
    }

    /// The size of `log/`.
    pub fn log_bytes(&self) -> u64 {
        self.log.segments().iter().map(|segment| segment.bytes).sum()
    }

    /// Whether opening the log showed damage, other than an unfinished last write.
    pub fn is_damaged(&self) -> bool {
        self.refuse_damage().is_err()
    }

    /// There is no telling whose bytes an unreadable frame holds, nor which lines its records needed.
    pub(crate) fn refuse_damage(&self) -> Result<(), Error> {
        let damage = self.log.damage().iter().find(|damage| damage.fault != Fault::TornTail);
        damage.map_or(Ok(()), |damage| Err(pifold_log::Error::Damaged(damage.clone()).into()))
    }

    /// The line whose hash is `hash`.
    pub fn line(&self, hash: Hash) -> Result<Object, Error> {
        Ok(self.log.get(hash)?)
    }

    /// The pieces of a generation from the `first`, counted from 0, and then its unfinished last line.
    /// What is lost gives an error, and the pieces after it follow.
    pub fn pieces<'a>(
        &'a self,
        file: &'a StoredFile,
        generation: &'a Generation,
        first: u64,
    ) -> impl Iterator<Item = Result<Piece, Error>> + 'a {
        let tail = generation.tail.map(|tail| Ok((generation.end.pieces, tail.hash)));
        self.hashes(file, generation, first).chain(tail).map(|named| {
            let (number, hash) = named?;
            match self.log.get(hash) {
                Err(pifold_log::Error::Damaged(_) | pifold_log::Error::Missing(_)) => Err(lost(file, number)),
                bytes => Ok(Piece { number, hash, bytes: bytes? }),
            }
        })
    }

    /// The number and the hash of each whole piece from the `first`, and one error for each gap.
    fn hashes<'a>(
        &'a self,
        file: &'a StoredFile,
        generation: &'a Generation,
        first: u64,
    ) -> impl Iterator<Item = Result<(u64, Hash), Error>> + 'a {
        let mut next = first;
        generation.spans.iter().flat_map(move |place| {
            let gap = (next < place.pieces.start).then(|| Err(lost(file, next)));
            let wanted = next.max(place.pieces.start)..place.pieces.end;
            next = next.max(place.pieces.end);
            let (hashes, error) = match (!wanted.is_empty()).then(|| self.span(place.note)).transpose() {
                Ok(span) => (span.map(|span| span.pieces), None),
                Err(error) => (None, Some(Err(error))),
            };
            let numbered = place.pieces.clone().zip(hashes.into_iter().flatten());
            gap.into_iter()
                .chain(error)
                .chain(numbered.filter(move |(number, _)| wanted.contains(number)).map(Ok))
        })
    }

    pub(crate) fn span(&self, note: NoteId) -> Result<Span, Error> {
        match Record::parse(&self.log.index(note.frame)?.notes[note.index]) {
            Some(Record::Span(span)) => Ok(span),
            _ => unreachable!("the index has the hash that it had when this note was read as a span"),
        }
    }

    fn generation<'a>(&self, file: &'a StoredFile, number: Option<u32>) -> Result<&'a Generation, Error> {
        let Some(number) = number else { return file.generations().next_back().ok_or_else(|| lost(file, 0)) };
        let unknown =
            || Error::NoGeneration { path: file.path().to_owned(), number, last: file.latest().number };
        file.generations.get(&number).ok_or_else(unknown)
    }

    /// Writes the exact bytes of a file, by default of its latest generation. If lines are lost, it writes
    /// all the others before it fails.
    pub fn export(
        &self,
        file: &StoredFile,
        generation: Option<u32>,
        out: &mut dyn Write,
    ) -> Result<(), Error> {
        let mut outcome = Ok(());
        for piece in self.pieces(file, self.generation(file, generation)?, 0) {
            match piece {
                Ok(piece) => out.write_all(&piece.bytes).map_err(Error::Output)?,
                Err(error) => outcome = outcome.and(Err(error)),
            }
        }
        outcome
    }

    /// A file's entries, by default those of its latest generation.
    pub fn session(&self, file: &StoredFile, generation: Option<u32>) -> Result<Session, Error> {
        const BATCH_BYTES: usize = 1 << 20;
        let mut session = Session::default();
        let mut batch = Vec::new();
        let mut pieces = self.pieces(file, self.generation(file, generation)?, 0).peekable();
        while let Some(piece) = pieces.next() {
            batch.extend_from_slice(&piece?.bytes);
            if batch.len() >= BATCH_BYTES || pieces.peek().is_none() {
                session.extend(&batch[..]).map_err(Error::source_file(file.path()))?;
                batch.clear();
            }
        }
        Ok(session)
    }
}

fn lost(file: &StoredFile, piece: u64) -> Error {
    Error::Lost { path: file.path().to_owned(), line: piece + 1 }
}
