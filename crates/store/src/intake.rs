//! Taking a file into the log: only its new bytes, and only the lines that the log lacks.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use pifold_log::Hash;
use pifold_session::Header;

use crate::catalog::Row;
use crate::forget;
use crate::record::{Record, Span, Status, Tail};
use crate::source::{self, Source};
use crate::{About, Error, FileId, Mark, Stat, State, Store, StoredFile};

/// How far [`Store::stage`] got with a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Staged {
    /// The store already has all of it.
    Unchanged(FileId),
    /// The rest of it is in the batch.
    Whole(FileId),
    /// A frame was filled, and there is more.
    Part(FileId),
    /// It is not to be stored: it is excluded, or was forgotten.
    Declined,
}

/// Which file the bytes belong to, and where they go on from.
struct Place {
    status: Status,
    generation: u32,
    start: Mark,
    about: About,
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
        let edges = source.seam(source.stat.bytes).map_err(Error::source_file(path))?;
        let Some(place) = self.place(path, &source, admits)? else { return Ok(Staged::Declined) };
        let id = place.status.file;
        let has_more = self.stage_from(place, &source, edges).map_err(Error::source_file(path))?;
        self.write_if_full()?;
        Ok(if has_more { Staged::Part(id) } else { Staged::Whole(id) })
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
        if !admits(&header) {
            return Ok(None);
        }

        // A file of the same session that has left its path has moved here, if this one continues it.
        let is_candidate =
            |file: &&StoredFile| file.is_kept() && (file.path() == path || !file.path().exists());
        for id in
            Vec::from_iter(self.manifest.of_session(&header.id.0).filter(is_candidate).map(StoredFile::id))
        {
            self.prepare(id)?;
            let Some(file) = self.file(id).filter(is_candidate) else { continue };
            let status = file.revised(State::Present, path);
            if source.starts_with(file.latest()).map_err(unreadable())? {
                return Ok(Some(self.going_on(file, status)));
            } else if file.path() == path {
                return Ok(Some(anew(status, file.latest().number + 1)));
            }
        }
        if self.has_barred(&header) {
            return Ok(None);
        }

        let path = path.as_os_str().as_bytes().to_vec();
        let mut ids = (0u64..)
            .map(|attempt| FileId(Hash::of(&pifold_log::encode(&(&path, &header.id.0, attempt))).short()));
        let file = ids.find(|id| !self.manifest.files.contains_key(id)).expect("there is no end of ids");
        Ok(Some(anew(Status { file, revision: 1, state: State::Present, path, session: header.id.0 }, 1)))
    }

    fn has_barred(&self, header: &Header) -> bool {
        self.manifest.of_session(&forget::digest(&header.id.0)).any(|file| !file.is_kept())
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

    /// Stages pieces until the batch is full, and says whether the file has more. `edges` is the seam of the
    /// whole file, from before anything else of it was read.
    fn stage_from(&mut self, place: Place, source: &Source, edges: Hash) -> std::io::Result<bool> {
        let Place { status, generation, start, mut about } = place;
        let mut span = Span::empty(status.file, generation, start);
        let mut pieces = source.pieces(start.bytes)?;
        let mut is_full = false;
        while !is_full && let Some(piece) = pieces.next()? {
            let hash = Hash::of(piece);
            self.stage_piece(hash, piece);
            if source::is_whole(piece) {
                span.push(hash, piece.len());
            } else {
                span.tail = Some(Tail { hash, bytes: piece.len() as u64 });
            }
            about.absorb(piece, span.length() == source.stat.bytes);
            is_full = self.batch.is_full();
        }

        let covers = (generation, span.length());
        let seam = source.seam(span.length())?;
        // If it was rewritten while it was read, the next look compares all of it.
        let seen = (source.seam(source.stat.bytes)? == edges).then_some((source.stat, seam));
        self.batch.rows.push((status.file, Row { path: status.path.clone(), covers, about, seen }));
        let stored = self.archive.file(status.file);
        let has_news = stored.is_none_or(|file| (file.latest().number, file.latest().bytes()) != covers);
        // Every frame with a span of a file names the file too, so that no frame depends on another for that.
        if has_news || stored.is_some_and(|file| file.status != status) {
            self.batch.records.push(Record::Status(status));
        }
        self.batch.records.extend(has_news.then_some(Record::Span(span)));
        Ok(is_full && covers.1 < source.stat.bytes)
    }

    pub(crate) fn stage_piece(&mut self, hash: Hash, piece: &[u8]) {
        if self.archive.log.home(hash).is_none() {
            self.batch.draft.put(hash, piece);
        }
        self.batch.read_bytes += piece.len();
        self.batch.pieces += 1;
    }
}

fn anew(status: Status, generation: u32) -> Place {
    Place { status, generation, start: Mark::default(), about: About::default() }
}
