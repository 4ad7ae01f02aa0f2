//! One session on several machines: which of its files say nothing that another does not.

use pifold_log::Hash;

use crate::{Archive, Generation, State, StoredFile};

impl Archive {
    /// Whether `file` is another machine's, and another file of its session has all its lines. A deleted copy does not
    /// stand for a file that is present, since only that file's machine can call it deleted.
    #[doc(hidden)]
    pub fn is_spare(&self, file: &StoredFile) -> bool {
        let stands_for_it = |copy: &StoredFile| {
            (copy.state() != State::Deleted || file.state() == State::Deleted) && self.outdoes(copy, file)
        };
        !self.is_own(file) && self.copies_of(file).any(stands_for_it)
    }

    /// The longest file of another machine that has all the lines of `file`, and more.
    #[doc(hidden)]
    pub fn continuation_elsewhere(&self, file: &StoredFile) -> Option<&StoredFile> {
        let goes_on = |copy: &&StoredFile| {
            !self.is_own(copy) && copy.latest().lines() > file.latest().lines() && self.outdoes(copy, file)
        };
        self.copies_of(file).filter(goes_on).max_by_key(|copy| copy.latest().lines())
    }

    fn copies_of(&self, file: &StoredFile) -> impl Iterator<Item = &StoredFile> + use<'_> {
        let copies = Vec::from_iter(self.manifest.of_session(&file.status.session));
        copies.into_iter().filter(|copy| copy.is_kept())
    }

    /// The one of `files` that has all the lines of the others. If all are this machine's, the person must choose.
    pub(crate) fn fullest<'a>(&self, files: &[&'a StoredFile]) -> Option<&'a StoredFile> {
        if files.iter().all(|file| self.is_own(file)) {
            return None;
        }
        let outdoes_all = |file: &&StoredFile| {
            files.iter().all(|other| other.id() == file.id() || self.outdoes(file, other))
        };
        files.iter().copied().find(outdoes_all)
    }

    /// Whether `file` starts with all of `other`, but for the header: a session that is resumed on another machine
    /// gets a new working directory there. Of two that are equal, one outdoes the other.
    fn outdoes(&self, file: &StoredFile, other: &StoredFile) -> bool {
        let rank = |file: &StoredFile| {
            (
                file.latest().end.pieces,
                file.latest().tail.is_some(),
                self.is_own(file),
                std::cmp::Reverse(file.state()),
                file.id(),
            )
        };
        if file.status.session != other.status.session || rank(file) <= rank(other) {
            return false;
        }
        let (longer, shorter) = (file.latest(), other.latest());
        if (longer.end, longer.tail) == (shorter.end, shorter.tail) {
            return true;
        }
        let mut pairs = self.hashes(file, longer, 1).zip(self.hashes(other, shorter, 1));
        pairs.all(|pair| matches!(pair, (Ok(one), Ok(other)) if one == other))
            && self.has_tail_of(file, shorter)
    }

    fn has_tail_of(&self, file: &StoredFile, shorter: &Generation) -> bool {
        let Some(tail) = shorter.tail else { return true };
        let line = self.pieces(file, file.latest(), shorter.end.pieces).flatten().next();
        line.is_some_and(|line| line.bytes.get(..tail.bytes as usize).map(Hash::of) == Some(tail.hash))
    }

    /// The hash chain over the first `pieces` of `generation`, if it has that many.
    pub(crate) fn head_after(&self, generation: &Generation, pieces: u64) -> Option<Hash> {
        if pieces == generation.end.pieces {
            return Some(generation.end.head);
        }
        let place = generation.spans.iter().find(|place| place.pieces.contains(&pieces))?;
        let span = self.span(place.note).ok()?;
        let before = &span.pieces[..(pieces - span.start.pieces) as usize];
        Some(before.iter().fold(span.start.head, |head, &piece| head.then(piece)))
    }
}
