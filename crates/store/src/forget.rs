//! Erasing files from the store: a tombstone, a rewrite of every segment that has remains, and a second
//! tombstone to say that it is done.

use std::collections::BTreeSet;

use pifold_log::{Hash, Segment};
use pifold_session::SessionId;
use serde::{Deserialize, Serialize};

use crate::fact::{Claim, Fact, Kind, WITHDRAWING};
use crate::record::{LogRecord, Status};
use crate::{Archive, Error, FileId, State, Store, StoredFile};

/// Whether a forgotten session is taken in again when a file of it is seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reimport {
    /// Not until it is [pardoned](Store::pardon).
    Barred,
    /// As a new file.
    Allowed,
}

/// How a tombstone knows a session again without naming it.
pub(crate) fn digest(session: &str) -> String {
    Hash::of(session.as_bytes()).to_string()
}

impl Store {
    /// Erases `files` from the log and the catalog, but for the lines that other files share. If this is cut
    /// short, the next [`Store::open`] finishes it.
    pub fn forget(&mut self, files: &[FileId], reimport: Reimport) -> Result<(), Error> {
        self.commit()?;
        self.reload_if_stale()?;
        self.refuse_damage()?;
        for &id in files {
            let Some(file) = self.file(id) else { continue };
            let session =
                if reimport == Reimport::Barred { digest(&file.status.session) } else { String::new() };
            self.batch.records.push(LogRecord::Status(Status::tombstone(id, Status::LAST_REVISION, session)));
            self.write_if_full()?;
        }
        self.commit()?;
        self.finish_forgetting()
    }

    /// Lets a session that was forgotten as [`Reimport::Barred`] be taken in again.
    pub fn pardon(&mut self, session: &SessionId) -> Result<(), Error> {
        self.reload_if_stale()?;
        self.refuse_damage()?;
        for file in self.barring_tombstones(&session.0) {
            self.batch.records.push(LogRecord::Fact(Fact::first(file.0, Claim::Pardon)));
        }
        self.commit()
    }

    /// Finishes a [`Store::forget`] or a [`Store::scrub`] that failed, if there is one.
    pub fn finish_forgetting(&mut self) -> Result<(), Error> {
        if !self.is_forgetting() {
            return Ok(());
        }
        if self.is_scrubbing() {
            self.replace_all_holders()?;
        }
        self.erase_remains()
    }

    /// Erases what no longer counts from the log and the catalog, and then records that this is done.
    pub(crate) fn erase_remains(&mut self) -> Result<(), Error> {
        self.rewriting(|archive| {
            archive.refuse_damage()?;
            archive.rewrite(&archive.segments_with_remains()?, &BTreeSet::new())
        })?;
        if self.is_scrubbing() {
            self.log.discard_set_aside()?;
        }
        let scrubs: Vec<_> = self.manifest.facts.unfinished_scrubs().cloned().collect();
        if scrubs.iter().any(|scrub| scrub.revision == WITHDRAWING) {
            // A file that holds the text no longer reads as its copy does.
            self.catalog.distrust_sources();
        }
        self.catalog.retain(|file| self.archive.file(file).is_some())?;
        for status in self.unfinished_tombstones().cloned().collect::<Vec<_>>() {
            self.batch.records.push(LogRecord::Status(Status { state: State::Forgotten, ..status }));
            self.write_if_full()?;
        }
        for scrub in scrubs {
            self.batch.records.push(LogRecord::Fact(Fact { revision: scrub.revision + 1, ..scrub }));
        }
        // Else a segment could be left with only the first tombstone, and its loss would go unnoticed.
        self.repack()
    }
}

impl Archive {
    /// Whether bytes of a forgotten file, or of a scrubbed text, may still be in the log.
    pub fn is_forgetting(&self) -> bool {
        self.unfinished_tombstones().next().is_some()
            || self.manifest.facts.unfinished_scrubs().next().is_some()
    }

    /// How many files were forgotten, or replaced in a scrub. When it rises, caches may hold what they must not.
    #[doc(hidden)]
    pub fn tombstone_count(&self) -> usize {
        self.manifest.files.values().filter(|file| !file.is_kept()).count()
    }

    /// Whether no new file of `session` is taken in, because it was forgotten.
    pub fn bars(&self, session: &SessionId) -> bool {
        !self.barring_tombstones(&session.0).is_empty()
    }

    pub(crate) fn barring_tombstones(&self, session: &str) -> Vec<FileId> {
        let digest = digest(session);
        let tombstones = self.manifest.of_session(&digest).filter(|file| !file.is_kept()).map(StoredFile::id);
        tombstones.filter(|&file| !self.is_pardoned(file)).collect()
    }

    pub(crate) fn is_pardoned(&self, file: FileId) -> bool {
        self.manifest.facts.get(Kind::Pardon, file.0).is_some()
    }

    fn unfinished_tombstones(&self) -> impl Iterator<Item = &Status> {
        self.manifest
            .files
            .values()
            .map(|file| &file.status)
            .filter(|status| status.state == State::Forgetting)
    }

    /// The segments with a record that is to be erased, or an object that no kept file refers to.
    pub(crate) fn segments_with_remains(&self) -> Result<Vec<&Segment>, Error> {
        let live = self.live_objects()?;
        let sieve = self.sieve();
        let is_remnant = |record: LogRecord| match record {
            LogRecord::Status(status) if status.is_tombstone() => false,
            // A file that has moved since may have had a scrubbed text in its path.
            LogRecord::Status(status) => self.file(status.file).is_none() || sieve.catches(&status.path),
            LogRecord::Span(span) => self.file(span.file).is_none(),
            LogRecord::Fact(fact) => !self.manifest.upholds(&fact),
        };
        let mut segments = Vec::new();
        for segment in self.log.segments() {
            for &frame in &segment.frames {
                let index = self.log.index(frame)?;
                if index.hashes.iter().any(|hash| !live.contains(hash))
                    || index.notes.iter().filter_map(|note| LogRecord::parse(note)).any(is_remnant)
                {
                    segments.push(segment);
                    break;
                }
            }
        }
        Ok(segments)
    }
}
