//! The one writer of a store.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use pifold_log::{Disk, Draft, Log, NoteId};

use crate::catalog::{Catalog, Row};
use crate::record::{LogRecord, Span};
use crate::{About, Archive, Error, FileId, FolderLock, State, StoredFile};

/// A store that is open for writing. It reads as an [`Archive`].
pub struct Store {
    pub(crate) archive: Archive,
    pub(crate) catalog: Catalog,
    pub(crate) batch: StagedFrame,
    /// A write failed, so memory and disk may disagree until the log is read again.
    pub(crate) is_stale: bool,
    pub(crate) awaiting_receipts: BTreeSet<FileId>,
    _lock: Option<FolderLock>,
}

/// What the next commit will write, as one frame.
#[derive(Default)]
pub(crate) struct StagedFrame {
    pub draft: Draft,
    pub records: Vec<LogRecord>,
    pub rows: Vec<(FileId, Row)>,
    /// How much of the files was read for it. That is more than it holds if the log had their lines.
    pub read_bytes: usize,
    /// How many pieces were.
    pub pieces: usize,
}

impl StagedFrame {
    pub fn is_full(&self) -> bool {
        const READ_BYTES: usize = 8 << 20;
        const RECORDS: usize = 1 << 12;
        self.draft.is_full()
            || self.read_bytes >= READ_BYTES
            || self.pieces >= Span::FRAME_PIECES
            || self.records.len() >= RECORDS
    }
}

impl Deref for Store {
    type Target = Archive;

    fn deref(&self) -> &Archive {
        &self.archive
    }
}

impl Store {
    /// Opens the store in the folder `root`, creating it if need be, and recovers from any crash.
    pub fn open(root: &Path) -> Result<Self, Error> {
        Self::open_locked(FolderLock::take(root)?)
    }

    /// Likewise, for a caller that keeps the folder locked whether or not the store opens.
    pub fn open_locked(lock: FolderLock) -> Result<Self, Error> {
        // A store that is too new is refused here, before anything in it is changed.
        let archive = Archive::open(lock.root())?;
        Self::start(archive, Catalog::open(lock.root()), Some(lock))
    }

    /// Opens the log on `disk`, with no lock, and with a catalog that is not saved.
    pub fn on(disk: Arc<dyn Disk>) -> Result<Self, Error> {
        Self::start(Archive::on(disk)?, Catalog::default(), None)
    }

    fn start(mut archive: Archive, catalog: Catalog, lock: Option<FolderLock>) -> Result<Self, Error> {
        // On a full disk, reading must still work. Recovery is tried again before the first write.
        let is_stale = archive.recover().is_err();
        let (batch, awaiting_receipts) = Default::default();
        let mut store = Self { archive, catalog, batch, is_stale, awaiting_receipts, _lock: lock };
        store.refresh_catalog();
        // Likewise, if this fails, `is_forgetting` says so.
        let _ = store.finish_forgetting();
        Ok(store)
    }

    /// Rebuilds each row that has not read as far as the log goes.
    pub(crate) fn refresh_catalog(&mut self) {
        for file in self.archive.files() {
            let covers = (file.latest().number, file.latest().bytes());
            if self.catalog.get(file.id()).is_none_or(|row| row.covers != covers) {
                let (path, about) = (file.status.path.clone(), self.archive.read_about(file));
                self.catalog.set(file.id(), Row { path, covers, about, seen: None });
            }
        }
    }

    /// The particulars of a file.
    pub fn about(&self, file: &StoredFile) -> About {
        self.catalog.get(file.id()).map(|row| row.about.clone()).unwrap_or_default()
    }

    /// Makes what was staged durable. If this fails, whatever of it is not stored can be staged again.
    pub fn commit(&mut self) -> Result<(), Error> {
        self.write_batch()?;
        self.writing(Log::settle)
    }

    /// A full batch is written while the next is filled. If that fails, the next write says so.
    pub(crate) fn write_if_full(&mut self) -> Result<(), Error> {
        if self.batch.is_full() { self.write_batch() } else { Ok(()) }
    }

    fn write_batch(&mut self) -> Result<(), Error> {
        let StagedFrame { mut draft, records, rows, .. } = std::mem::take(&mut self.batch);
        for record in &records {
            draft.note(pifold_log::encode(record));
        }
        if !draft.is_empty() {
            let frame = self.writing(|log| log.append(draft))?;
            for (index, record) in records.iter().enumerate() {
                self.archive.manifest.apply(record, NoteId { frame, index });
            }
        }
        for (file, row) in rows {
            self.catalog.set(file, row);
        }
        Ok(())
    }

    /// After a failure, memory has what the disk lacks, so the log is read again.
    fn writing<T>(
        &mut self,
        write: impl FnOnce(&mut Log) -> Result<T, pifold_log::Error>,
    ) -> Result<T, Error> {
        let written = write(&mut self.archive.log);
        if written.is_err() {
            self.is_stale = true;
            // If this fails too, it is tried again before the next write.
            let _ = self.reload_if_stale();
        }
        Ok(written?)
    }

    /// Saves the catalog, so that the next start need not rebuild any of it.
    pub fn flush(&self) {
        self.catalog.flush();
    }

    /// Stages the news that a file is gone from its path. Its content stays.
    pub fn stage_deletion(&mut self, id: FileId) -> Result<(), Error> {
        self.prepare(id)?;
        if let Some(file) = self.archive.file(id)
            && file.state() == State::Present
            && self.is_own(file)
        {
            self.batch.records.push(LogRecord::Status(file.revised(State::Deleted, file.path())));
        }
        self.write_if_full()
    }

    /// Makes sure that what memory says of the file `id` is what the disk says.
    pub(crate) fn prepare(&mut self, id: FileId) -> Result<(), Error> {
        let is_about_it =
            |record: &LogRecord| matches!(record, LogRecord::Status(status) if status.file == id);
        if self.batch.records.iter().any(is_about_it) {
            self.commit()?;
        }
        self.reload_if_stale()
    }

    pub(crate) fn reload_if_stale(&mut self) -> Result<(), Error> {
        if self.is_stale {
            self.archive = self.archive.reopened()?;
            self.archive.recover()?;
            self.is_stale = false;
            self.refresh_catalog();
        }
        Ok(())
    }

    /// Runs `change`, which replaces files of the log, and then reads the log again.
    pub(crate) fn rewriting<T>(
        &mut self,
        change: impl FnOnce(&Archive) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.commit()?;
        self.reload_if_stale()?;
        self.is_stale = true;
        let changed = change(&self.archive);
        // After a failure too, since this gives back the room that a scratch file took.
        let reloaded = self.reload_if_stale();
        let changed = changed?;
        reloaded?;
        Ok(changed)
    }
}

impl Archive {
    pub(crate) fn recover(&mut self) -> Result<(), Error> {
        if self.log.recover()? {
            *self = self.reopened()?;
        }
        Ok(())
    }
}
