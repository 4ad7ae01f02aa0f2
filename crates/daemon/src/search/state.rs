//! What the indexing thread shares with the requests. The writer's lock is taken before the store's.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crossbeam_channel::{Receiver, Sender};
use foldhash::HashMap;
use parking_lot::{Condvar, Mutex};
use pifold_search::{Error as IndexError, Snapshot};
use pifold_store::FileId;

use super::bookmark::Bookmark;
use super::writer::Writer;
use crate::daemon::Daemon;
use crate::{Config, Error};

const QUEUE_LIMIT: usize = 1 << 16;

pub(crate) struct State {
    folder: PathBuf,
    /// Absent until it is first needed, and after a failure.
    writer: Mutex<Option<Writer>>,
    pub(super) published: Mutex<Option<Arc<Published>>>,
    pub(super) on_publish: Condvar,
    /// The size of the lines that were indexed since.
    pub(super) uncommitted_bytes: AtomicU64,
    /// Why indexing has stopped, until it is tried again.
    pub(super) failure: Mutex<Option<String>>,
    /// By urgency. These only set the order: what is in neither is found by comparing with the store.
    pub(super) queues: Mutex<[VecDeque<FileId>; 2]>,
    pub(super) bell: (Sender<()>, Receiver<()>),
}

/// The index as of its last commit.
#[derive(Default)]
pub(crate) struct Published {
    pub snapshot: Snapshot,
    pub bookmarks: HashMap<FileId, Arc<Bookmark>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Urgency {
    /// It was written a moment ago.
    Fresh,
    /// A scan came upon it.
    Bulk,
}

impl State {
    pub fn new(config: &Config) -> Self {
        Self {
            folder: folder_in(&config.store),
            writer: Mutex::default(),
            published: Mutex::default(),
            on_publish: Condvar::new(),
            uncommitted_bytes: AtomicU64::new(0),
            failure: Mutex::default(),
            queues: Mutex::default(),
            bell: crossbeam_channel::bounded(1),
        }
    }

    /// Says that the store has more of `file`. Files that are read in the order in which they were stored
    /// share their frames.
    pub fn expect(&self, file: FileId, urgency: Urgency) {
        let queue = &mut self.queues.lock()[urgency as usize];
        if queue.len() < QUEUE_LIMIT && queue.back() != Some(&file) {
            queue.push_back(file);
        }
    }

    /// Has the indexing thread look for work, or whether the daemon is stopping.
    pub fn wake(&self) {
        let _ = self.bell.0.try_send(());
    }

    pub(super) fn publish(&self, writer: &Writer) {
        let published = Arc::new(writer.published());
        self.uncommitted_bytes.store(0, Ordering::Relaxed);
        *self.published.lock() = Some(published);
        self.on_publish.notify_all();
    }
}

pub(super) fn folder_in(store: &Path) -> PathBuf {
    store.join("derived/keywords")
}

/// Runs `act` on the writer. After a failure the index is checked and opened anew, or else begun anew.
pub(super) fn with_writer<T>(
    daemon: &Daemon,
    act: impl FnOnce(&mut Writer) -> Result<T, IndexError>,
) -> Result<T, IndexError> {
    let mut slot = daemon.search.writer.lock();
    let open = || {
        let mut writer = Writer::open(&daemon.search.folder)?;
        // A crash may have fallen between the store's forgetting and ours.
        let orphans = writer.orphans(&daemon.store)?;
        if !orphans.is_empty() {
            writer.purge(&orphans)?;
        }
        daemon.search.publish(&writer);
        daemon.search.wake();
        Ok::<_, IndexError>(writer)
    };
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let mut writer = slot.take().map_or_else(open, Ok)?;
        let value = act(&mut writer)?;
        *slot = Some(writer);
        Ok(value)
    }));
    outcome.unwrap_or_else(|_| Err(IndexError::Damaged("it cannot be read".to_owned())))
}

/// The index as of its last commit. This waits only for it to be opened.
pub(crate) fn published(daemon: &Daemon) -> Result<Arc<Published>, Error> {
    let latest = || daemon.search.published.lock().clone();
    if latest().is_none() {
        with_writer(daemon, |_| Ok(()))?;
    }
    Ok(latest().unwrap_or_default())
}

/// Runs a search, and once more on a sound index if its files were damaged while they were open.
pub(crate) fn healing<T>(daemon: &Daemon, mut search: impl FnMut() -> Result<T, Error>) -> Result<T, Error> {
    match catch_unwind(AssertUnwindSafe(&mut search)) {
        Ok(Err(Error::Index(_))) | Err(_) => {
            *daemon.search.writer.lock() = None;
            with_writer(daemon, |_| Ok(()))?;
            search()
        }
        Ok(outcome) => outcome,
    }
}

/// Leaves no byte in the index of any file that the store has forgotten.
pub(crate) fn purge(daemon: &Daemon) -> Result<(), Error> {
    let purge = |writer: &mut Writer| {
        writer.purge(&writer.orphans(&daemon.store)?)?;
        daemon.search.publish(writer);
        Ok(())
    };
    Ok(with_writer(daemon, purge).or_else(|_| with_writer(daemon, purge))?)
}

/// Empties the index, which is then filled again from the log.
pub(crate) fn rebuild(daemon: &Daemon) {
    let mut slot = daemon.search.writer.lock();
    // Its merges would else go on writing into the folder.
    let _ = slot.take().map(|mut old| old.settle());
    // If this fails, so does the indexing thread, which reports it.
    *slot = Writer::create(&daemon.search.folder).ok();
    slot.iter().for_each(|writer| daemon.search.publish(writer));
    daemon.search.wake();
}
