//! Telling whether a file is new, has grown, was rewritten or has moved.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use pifold_session::Header;

use crate::record::Status;
use crate::scrub::is_named_by;
use crate::source::Source;
use crate::{About, Error, Mark, State, Store, StoredFile};

/// Which file the bytes belong to, and where they go on from.
pub(crate) struct Continuation {
    pub status: Status,
    pub generation: u32,
    pub start: Mark,
    pub about: About,
}

impl Store {
    /// `None` if the file is not to be stored.
    pub(crate) fn continuation_of(
        &mut self,
        path: &Path,
        source: &Source,
        admits: &dyn Fn(&Header) -> bool,
    ) -> Result<Option<Continuation>, Error> {
        let unreadable = || Error::source_file::<std::io::Error>(path);
        if let Some(file) = self.present_at(path)
            && self.has_only_grown(file, source).map_err(unreadable())?
        {
            return Ok(Some(self.going_on(file, file.status.clone())));
        }
        let header = match source.header() {
            Ok(header) => header,
            Err(cause) => {
                let Some((file, header)) = self.beheaded_at(path, source) else {
                    return Err(Error::source_file(path)(cause));
                };
                if !admits(&header) {
                    return Ok(None);
                }
                let id = file.id();
                self.prepare(id)?;
                let next = self.file(id).map(|file| self.after_head(file, source));
                return next.transpose().map_err(unreadable());
            }
        };
        if let Some(file) = self.present_at(path) {
            if file.session() == header.id {
                return Ok(Some(anew(file.status.clone(), file.latest().number + 1)));
            }
            self.stage_deletion(file.id())?;
        }
        // A path and an id are stored as they are.
        if !admits(&header) || is_named_by(&self.sieve(), path, &header.id.0) {
            return Ok(None);
        }

        // A file of the same session that has left its path has moved here, if this one continues it.
        let is_candidate =
            |file: &&StoredFile| file.is_kept() && (file.path() == path || !file.path().exists());
        let own = self.manifest.of_session(&header.id.0).filter(|file| self.is_own(file));
        for id in Vec::from_iter(own.filter(is_candidate).map(StoredFile::id)) {
            self.prepare(id)?;
            let Some(file) = self.file(id).filter(is_candidate) else { continue };
            let status = file.revised(State::Present, path);
            if source.starts_with(file.latest()).map_err(unreadable())? {
                return Ok(Some(self.going_on(file, status)));
            } else if file.path() == path {
                return Ok(Some(anew(status, file.latest().number + 1)));
            }
        }
        if self.bars(&header.id) {
            return Ok(None);
        }

        let path = path.as_os_str().as_bytes().to_vec();
        let file = self.manifest.free_id(&(&path, &header.id.0));
        Ok(Some(anew(Status { file, revision: 1, state: State::Present, path, session: header.id.0 }, 1)))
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

    pub(crate) fn going_on(&self, file: &StoredFile, status: Status) -> Continuation {
        Continuation {
            status,
            generation: file.latest().number.max(1),
            start: file.latest().end,
            about: self.about(file),
        }
    }
}

fn anew(status: Status, generation: u32) -> Continuation {
    Continuation { status, generation, start: Mark::default(), about: About::default() }
}
