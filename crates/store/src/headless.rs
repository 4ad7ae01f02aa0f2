//! A file that is deleted while Pi has it open comes back with only the later entries, and no header. That is a new
//! generation, and the session is then the last generation that has a header together with those after it.

use std::path::Path;

use pifold_session::{Header, Line};

use crate::continuation::Continuation;
use crate::source::Source;
use crate::{Archive, Generation, Mark, State, Store, StoredFile};

impl Archive {
    /// The generations that make up the session as it was in `last`, the oldest first.
    pub fn parts<'a>(&self, file: &'a StoredFile, last: &Generation) -> Vec<&'a Generation> {
        let mut parts = Vec::new();
        for generation in file.generations().rev().skip_while(|later| later.number > last.number) {
            parts.insert(0, generation);
            if generation.number == 1 || !matches!(self.first_line(file, generation), Line::Entry(_)) {
                break;
            }
        }
        parts
    }

    fn first_line(&self, file: &StoredFile, generation: &Generation) -> Line {
        match self.pieces(file, generation, 0).next() {
            Some(Ok(piece)) => Line::parse(&piece.bytes),
            _ => Line::Blank,
        }
    }
}

impl Store {
    /// The stored file that was at `path` last, with its header, if `source` starts in the middle of a session.
    pub(crate) fn beheaded_at(&self, path: &Path, source: &Source) -> Option<(&StoredFile, Header)> {
        if !source.starts_in_mid_session() {
            return None;
        }
        let earlier = self.files().filter(|file| file.path() == path);
        let file = earlier.max_by_key(|file| (file.state() == State::Present, self.about(file).updated))?;
        match self.first_line(file, self.parts(file, file.latest()).first()?) {
            Line::Header(header) => Some((file, header)),
            _ => None,
        }
    }

    /// Where `source`, which has no header, goes on in `file`.
    pub(crate) fn after_head(&self, file: &StoredFile, source: &Source) -> std::io::Result<Continuation> {
        let mut next = self.going_on(file, file.revised(State::Present, file.path()));
        if !source.starts_with(file.latest())? {
            (next.generation, next.start) = (next.generation + 1, Mark::default());
        }
        Ok(next)
    }
}
