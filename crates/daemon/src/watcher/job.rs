//! `pifold index`: having files taken in, and waiting until they can be found.

use std::path::PathBuf;
use std::time::Duration;

use crossbeam_channel::{RecvTimeoutError, SendTimeoutError};
use pifold_intake::Swept;
use pifold_search::FileKey;
use serde::{Deserialize, Serialize};

use super::queues::{Job, WatcherHandle};
use crate::activity::Activity;
use crate::error::Error;
use crate::storage::Storage;

const TICK: Duration = Duration::from_millis(100);

/// What to take in.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct IntakeRequest {
    /// Files and folders, by their real paths.
    pub paths: Vec<PathBuf>,
    /// Whether to add the folders that the daemon watches.
    pub is_default: bool,
}

/// What came of an [`IntakeRequest`].
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct IntakeReport {
    /// How many sessions were found.
    pub sessions: usize,
    /// Their size.
    pub bytes: u64,
    /// How many files were passed over because they are unreadable or no sessions.
    pub skipped: usize,
    /// How many sessions were passed over because they are excluded or were forgotten.
    pub excluded: usize,
    /// Why each file that was named on its own was not taken in.
    pub errors: Vec<String>,
    /// The lines that are stored, but are no entries.
    pub warnings: Vec<String>,
}

/// `on_progress` is told the size of the lines that are not indexed yet.
pub(crate) fn take_in(
    request: &IntakeRequest,
    watcher: &WatcherHandle,
    storage: &Storage,
    activity: &Activity,
    mut on_progress: impl FnMut(u64) -> Result<(), Error>,
) -> Result<IntakeReport, Error> {
    let keywords = &storage.index.keywords;
    let mut tell = |left_bytes| if activity.is_stopping() { Err(stopped()) } else { on_progress(left_bytes) };
    let swept = store(request, watcher, || tell(keywords.work_left_bytes()))?;
    let files: Vec<_> = swept.sessions.iter().map(|file| FileKey(file.0)).collect();
    keywords.await_files(&files, tell)?;
    report(storage, &request.paths, swept)
}

/// Returns when the files are stored, though not yet indexed. `on_tick` may end the wait with an error.
pub(crate) fn store(
    request: &IntakeRequest,
    watcher: &WatcherHandle,
    mut on_tick: impl FnMut() -> Result<(), Error>,
) -> Result<Swept, Error> {
    let (done, outcome) = crossbeam_channel::bounded(1);
    let mut job = Job { paths: request.paths.clone(), is_default: request.is_default, done };
    loop {
        match watcher.jobs.send_timeout(job, TICK) {
            Ok(()) => break,
            Err(SendTimeoutError::Timeout(unsent)) => job = unsent,
            Err(SendTimeoutError::Disconnected(_)) => return Err(stopped()),
        }
        on_tick()?;
    }
    loop {
        match outcome.recv_timeout(TICK) {
            Ok(swept) => return Ok(swept?),
            Err(RecvTimeoutError::Timeout) => on_tick()?,
            Err(RecvTimeoutError::Disconnected) => return Err(stopped()),
        }
    }
}

fn stopped() -> Error {
    Error::refused("the daemon was stopped")
}

fn report(storage: &Storage, named: &[PathBuf], swept: Swept) -> Result<IntakeReport, Error> {
    let mut report = IntakeReport { skipped: swept.unlisted, ..IntakeReport::default() };
    for (path, reason) in swept.skipped {
        if named.contains(&path) { report.errors.push(reason) } else { report.skipped += 1 }
    }
    for path in swept.declined {
        let reason = || format!("{}: the `exclude` setting covers it, or it was forgotten", path.display());
        if named.contains(&path) { report.errors.push(reason()) } else { report.excluded += 1 }
    }
    let published = storage.index.keywords.published()?;
    storage.store.read(|store| {
        for file in swept.sessions.iter().filter_map(|&id| store.file(id)) {
            report.sessions += 1;
            report.bytes += file.latest().bytes();
            for line in published.skipped_lines(FileKey(file.id().0)) {
                let path = file.path().display();
                report
                    .warnings
                    .push(format!("{path}: line {line} is no entry; it is kept, but not searched"));
            }
        }
    });
    Ok(report)
}
