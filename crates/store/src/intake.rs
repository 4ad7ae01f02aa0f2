//! Taking a file into the log: only its new bytes, and only the lines that the log lacks.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use pifold_log::Hash;
use pifold_session::Header;

use crate::catalog::Row;
use crate::record::{Record, Span, Status, Tail};
use crate::source::{self, Source};
use crate::{About, Error, FileId, Mark, Stat, State, Store, StoredFile};

/// A frame is written after this much was read for it, even if the log already had every line.
const BATCH_READ_BYTES: usize = 8 << 20;

/// How far [`Store::stage`] got with a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Staged {
    /// The store already has all of it.
    Unchanged(FileId),
    /// The rest of it is in the batch.
    Whole(FileId),
    /// A frame was filled and written, and there is more.
    Part(FileId),
    /// It is not to be stored: it is excluded, or was forgotten.
    Declined,
}

/// Which file the bytes belong to, and where they go on from.
pub(crate) struct Place {
    pub status: Status,
    pub generation: u32,
    pub start: Mark,
    pub about: About,
}

impl Store {
    /// Takes in all of the file at the absolute `path`, durably.
    pub fn take(&mut self, path: &Path) -> Result<Staged, Error> {
        loop {
            let staged = self.stage(path, &|_| true)?;
            if !matches!(staged, Staged::Part(_)) {
                return self.commit().map(|()| staged);
            }
        }
    }

    /// Whether the store has all of a file that is at `path` and has this `stat`.
    pub fn is_current(&self, path: &Path, stat: Stat) -> bool {
        let row = self.present_at(path).and_then(|file| self.catalog.get(file.id()));
        row.is_some_and(|row| row.covers.1 == stat.bytes && row.seen.is_some_and(|(seen, _)| seen == stat))
    }

    /// Adds about a frame's worth of the file at `path` to the batch, which is written when it is full. Small
    /// files thus share frames, and a large one never holds the store for long. `admits` may decline a session
    /// that is new to the store.
    pub fn stage(&mut self, path: &Path, admits: &dyn Fn(&Header) -> bool) -> Result<Staged, Error> {
        self.reload_if_stale()?;
        let source = Source::open(path).map_err(Error::source_file(path))?;
        let staged_here = self.batch.records.iter().find_map(|record| match record {
            Record::Status(status) if status.path == path.as_os_str().as_bytes() => Some(status.file),
            _ => None,
        });
        staged_here.map_or(Ok(()), |id| self.prepare(id))?;
        if let Some(file) = self.present_at(path).filter(|_| self.is_current(path, source.stat)) {
            return Ok(Staged::Unchanged(file.id()));
        }
        let Some(place) = self.place(path, &source, admits)? else { return Ok(Staged::Declined) };
        let id = place.status.file;
        let has_more = self.stage_from(place, &source).map_err(Error::source_file(path))?;
        if has_more || self.batch_is_full() {
            self.commit()?;
        }
        Ok(if has_more { Staged::Part(id) } else { Staged::Whole(id) })
    }

    fn batch_is_full(&self) -> bool {
        self.batch.draft.room() == 0 || self.batch.read_bytes >= BATCH_READ_BYTES
    }

    fn place(
        &mut self,
        path: &Path,
        source: &Source,
        admits: &dyn Fn(&Header) -> bool,
    ) -> Result<Option<Place>, Error> {
        let unreadable = || Error::source_file::<std::io::Error>(path);
        if let Some(file) = self.present_at(path)
            && self.has_only_grown(file, source).map_err(unreadable())?
        {
            return Ok(Some(self.going_on(file, file.status.clone())));
        }
        let header = source.header().map_err(Error::source_file(path))?;
        if let Some(file) = self.present_at(path) {
            if file.session() == header.id {
                return Ok(Some(anew(file.status.clone(), file.latest().number + 1)));
            }
            self.stage_deletion(file.id())?;
        }
        if self.has_forgotten(&header) || !admits(&header) {
            return Ok(None);
        }

        // A file of the same session that has left its path has moved here, if this one continues it.
        let is_candidate = |file: &&StoredFile| {
            file.status.session == header.id.0 && (file.path() == path || !file.path().exists())
        };
        for id in self.files().filter(is_candidate).map(StoredFile::id).collect::<Vec<_>>() {
            self.prepare(id)?;
            let Some(file) = self.file(id).filter(is_candidate) else { continue };
            let status = file.revised(State::Present, path);
            if source.starts_with(file.latest()).map_err(unreadable())? {
                return Ok(Some(self.going_on(file, status)));
            } else if file.path() == path {
                return Ok(Some(anew(status, file.latest().number + 1)));
            }
        }

        let path = path.as_os_str().as_bytes().to_vec();
        let mut ids = (0u64..)
            .map(|attempt| FileId(Hash::of(&pifold_log::encode(&(&path, &header.id.0, attempt))).short()));
        let file = ids.find(|id| !self.manifest.files.contains_key(id)).expect("there is no end of ids");
        Ok(Some(anew(Status { file, revision: 1, state: State::Present, path, session: header.id.0 }, 1)))
    }

    fn has_forgotten(&self, header: &Header) -> bool {
        let digest = Hash::of(header.id.0.as_bytes()).to_string();
        self.manifest.files.values().any(|file| !file.is_kept() && file.status.session == digest)
    }

    /// Whether the stored bytes are still the start of the file. If it grew as an append would have made it,
    /// only their edges are read again.
    fn has_only_grown(&self, file: &StoredFile, source: &Source) -> std::io::Result<bool> {
        let stored_bytes = file.latest().bytes();
        match self.catalog.get(file.id()).and_then(|row| row.seen) {
            Some((seen, seam)) if seen.inode == source.stat.inode && source.stat.bytes > stored_bytes => {
                Ok(source.seam(stored_bytes)? == seam)
            }
            _ => source.starts_with(file.latest()),
        }
    }

    fn going_on(&self, file: &StoredFile, status: Status) -> Place {
        Place {
            status,
            generation: file.latest().number.max(1),
            start: file.latest().end,
            about: self.about(file),
        }
    }

    /// Stages pieces until the batch is full, and says whether the file has more.
    pub(crate) fn stage_from(&mut self, place: Place, source: &Source) -> std::io::Result<bool> {
        let Place { status, generation, start, mut about } = place;
        let mut span =
            Span { file: status.file, generation, start, end: start, pieces: Vec::new(), tail: None };
        let mut pieces = source.pieces(start.bytes)?;
        let mut is_full = false;
        while !is_full && let Some(piece) = pieces.next()? {
            let hash = Hash::of(piece);
            if self.archive.log.home(hash).is_none() {
                self.batch.draft.put(hash, piece);
            }
            if source::is_whole(piece) {
                span.pieces.push(hash);
                span.end.pass(hash, piece.len());
            } else {
                span.tail = Some(Tail { hash, bytes: piece.len() as u64 });
            }
            about.absorb(piece, span.length() == source.stat.bytes);
            self.batch.read_bytes += piece.len();
            is_full = self.batch_is_full();
        }

        let covers = (generation, span.length());
        let row = Row { covers, about, seen: Some((source.stat, source.seam(span.length())?)) };
        self.batch.rows.push((status.file, row));
        let stored = self.archive.file(status.file);
        let has_news = stored.is_none_or(|file| (file.latest().number, file.latest().bytes()) != covers);
        // Every frame with a span of a file names the file too, so that no frame depends on another for that.
        if has_news || stored.is_some_and(|file| file.status != status) {
            self.batch.records.push(Record::Status(status));
        }
        self.batch.records.extend(has_news.then_some(Record::Span(span)));
        Ok(is_full && covers.1 < source.stat.bytes)
    }
}

fn anew(status: Status, generation: u32) -> Place {
    Place { status, generation, start: Mark::default(), about: About::default() }
}
