//! How far the index is behind the session files, and waiting for it.

use std::fmt;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use pifold_store::{FileId, StoredFile};
use serde::{Deserialize, Serialize};

use super::Published;
use super::batch::Extent;
use super::bookmark::Bookmark;
use crate::Error;
use crate::daemon::Daemon;

/// A search waits for this much work, for this long. With more to do, it answers at once from what there is.
const SMALL_LAG_BYTES: u64 = 32 << 20;
const LONGEST_WAIT: Duration = Duration::from_secs(5);
const TICK: Duration = Duration::from_millis(100);

/// The state of the keyword index.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// Whether it has everything that the daemon has come upon.
    pub complete: bool,
    /// How many sessions can be searched.
    pub sessions: usize,
    /// Their size.
    pub indexed_bytes: u64,
    /// The size of what is still to be read.
    pub pending_bytes: u64,
}

impl Status {
    fn percent(&self) -> u64 {
        self.indexed_bytes * 100 / (self.indexed_bytes + self.pending_bytes.max(1))
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.complete {
            f.write_str("up to date")
        } else {
            write!(f, "indexing, {}% done", self.percent())
        }
    }
}

/// About how many bytes of `file` are not indexed. It is 0 only if none is.
pub(super) fn lacking(bookmark: Option<&Bookmark>, file: &StoredFile) -> u64 {
    let extent = Extent::of(file.latest());
    match bookmark.filter(|bookmark| bookmark.generation == extent.generation) {
        Some(bookmark) if bookmark.covers == Some(extent) => 0,
        read => extent.bytes.saturating_sub(read.map_or(0, |bookmark| bookmark.mark.bytes)).max(1),
    }
}

impl Published {
    fn lacking(&self, file: &StoredFile) -> u64 {
        lacking(self.bookmarks.get(&file.id()).map(AsRef::as_ref), file)
    }
}

pub(crate) fn status(daemon: &Daemon) -> Status {
    // In the order in which the work flows, so that none of it slips between two looks.
    let unread = daemon.intake.unread_bytes();
    let published = daemon.search.published.lock().clone().unwrap_or_default();
    let (mut stored_bytes, mut behind) = (0, 0);
    for file in daemon.store.read().files() {
        stored_bytes += file.latest().bytes();
        behind += published.lacking(file);
    }
    Status {
        complete: unread == Some(0) && behind == 0,
        sessions: published.bookmarks.len(),
        indexed_bytes: stored_bytes.saturating_sub(behind),
        pending_bytes: behind + unread.unwrap_or(0),
    }
}

/// How far the index has got, while it is so far behind that searches are partial, and is catching up.
pub(crate) fn progress(daemon: &Daemon) -> Option<String> {
    let status = status(daemon);
    (status.pending_bytes > SMALL_LAG_BYTES && daemon.search.failure.lock().is_none())
        .then(|| status.to_string())
}

/// Like [`Status::pending_bytes`], but it falls between commits too.
pub(crate) fn work_left_bytes(daemon: &Daemon) -> u64 {
    status(daemon).pending_bytes.saturating_sub(daemon.search.uncommitted_bytes.load(Ordering::Relaxed))
}

/// Waits for the index if it is about to catch up. If it stays behind, gives a sentence that says so.
pub(crate) fn await_small_lag(daemon: &Daemon) -> Result<Option<String>, Error> {
    let deadline = Instant::now() + LONGEST_WAIT;
    super::published(daemon)?;
    loop {
        let status = status(daemon);
        if status.complete {
            return Ok(None);
        }
        let failure = daemon.search.failure.lock().clone();
        if failure.is_some() || status.pending_bytes > SMALL_LAG_BYTES || Instant::now() > deadline {
            let reason = failure.unwrap_or_else(|| "the rest is being read".to_owned());
            return Ok(Some(format!(
                "This answer is partial: {}% is indexed, and {reason}.",
                status.percent()
            )));
        }
        daemon.search.on_publish.wait_for(&mut daemon.search.published.lock(), TICK / 10);
    }
}

/// Waits until all that the store now has of `files` can be found. `on_tick` is told how many bytes are left.
pub(crate) fn await_files(
    daemon: &Daemon,
    files: &[FileId],
    on_tick: &mut dyn FnMut(u64) -> Result<(), Error>,
) -> Result<(), Error> {
    let extent = |&id: &FileId| Some((id, Extent::of(daemon.store.read().file(id)?.latest())));
    let mut waiting: Vec<(FileId, Extent)> = files.iter().filter_map(extent).collect();
    *daemon.search.failure.lock() = None;
    daemon.search.wake();
    loop {
        let published = super::published(daemon)?;
        let mut left = 0;
        let store = daemon.store.read();
        waiting.retain(|(id, wanted)| {
            let Some(file) = store.file(*id) else { return false };
            // A file that keeps growing may never be seen without a lag.
            let covers = published.bookmarks.get(id).and_then(|bookmark| bookmark.covers);
            let is_past = covers.is_some_and(|covers| (*wanted..Extent::of(file.latest())).contains(&covers));
            let bytes = if is_past { 0 } else { published.lacking(file) };
            left += bytes;
            bytes > 0
        });
        drop(store);
        if waiting.is_empty() {
            return Ok(());
        }
        if let Some(failure) = daemon.search.failure.lock().clone() {
            return Err(Error::Refused(failure));
        }
        on_tick(left.saturating_sub(daemon.search.uncommitted_bytes.load(Ordering::Relaxed)))?;
        daemon.search.on_publish.wait_for(&mut daemon.search.published.lock(), TICK);
    }
}
