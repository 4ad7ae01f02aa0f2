//! `pifold index`: having files taken in, and waiting until they can be found.

use std::path::PathBuf;
use std::time::Duration;

use crossbeam_channel::{RecvTimeoutError, SendTimeoutError, Sender};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::sweep::Sweep;
use crate::daemon::{Daemon, Progress};
use crate::{Error, search};

const TICK: Duration = Duration::from_millis(100);

/// What to take in. The answer is a [`Report`], and each line of progress an [`Advance`].
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    /// Files and folders, by their real paths.
    pub paths: Vec<PathBuf>,
    /// Whether to add the folders that the daemon watches.
    pub is_default: bool,
}

/// How much is left to do.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Advance {
    /// The size of the lines that are not indexed yet.
    pub left_bytes: u64,
}

/// What came of a [`Request`].
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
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

pub(super) struct Job {
    pub paths: Vec<PathBuf>,
    pub is_default: bool,
    pub done: Sender<Result<Sweep, pifold_store::Error>>,
}

pub(crate) fn answer(daemon: &Daemon, request: Request, progress: Progress) -> Result<Value, Error> {
    let stopped = || Error::refused("the daemon was stopped; run the command again to go on");
    let mut tell = |left_bytes: u64| {
        if daemon.activity.is_stopping() { Err(stopped()) } else { progress(json!(Advance { left_bytes })) }
    };
    let (done, outcome) = crossbeam_channel::bounded(1);
    let mut job = Job { paths: request.paths.clone(), is_default: request.is_default, done };
    while let Err(error) = daemon.intake.jobs.send_timeout(job, TICK) {
        let SendTimeoutError::Timeout(unsent) = error else { return Err(stopped()) };
        job = unsent;
        tell(search::work_left_bytes(daemon))?;
    }
    let sweep = loop {
        match outcome.recv_timeout(TICK) {
            Ok(swept) => break swept?,
            Err(RecvTimeoutError::Timeout) => tell(search::work_left_bytes(daemon))?,
            Err(RecvTimeoutError::Disconnected) => return Err(stopped()),
        }
    };
    if !sweep.is_done() {
        return Err(stopped());
    }
    search::await_files(daemon, &sweep.sessions, &mut tell)?;
    Ok(json!(report(daemon, &request.paths, sweep)?))
}

fn report(daemon: &Daemon, named: &[PathBuf], sweep: Sweep) -> Result<Report, Error> {
    let mut report = Report { skipped: sweep.unlisted, ..Report::default() };
    for (path, reason) in sweep.skipped {
        if named.contains(&path) { report.errors.push(reason) } else { report.skipped += 1 }
    }
    for path in sweep.declined {
        let reason = || format!("{}: the `exclude` setting covers it, or it was forgotten", path.display());
        if named.contains(&path) { report.errors.push(reason()) } else { report.excluded += 1 }
    }
    let published = search::published(daemon)?;
    let store = daemon.store.read();
    for file in sweep.sessions.iter().filter_map(|&id| store.file(id)) {
        report.sessions += 1;
        report.bytes += file.latest().bytes();
        let lines =
            published.bookmarks.get(&file.id()).into_iter().flat_map(|bookmark| &bookmark.skipped_lines);
        let warn = |line| {
            format!("{}: line {line} is no entry; it is kept, but not searched", file.path().display())
        };
        report.warnings.extend(lines.map(warn));
    }
    Ok(report)
}
