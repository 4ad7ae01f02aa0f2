//! The indexing thread: which file is next, and when to commit.

use std::cmp::Reverse;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use pifold_search::Error;
use pifold_store::FileId;

use super::lag::lacking;
use super::state::{Urgency, with_writer};
use super::writer::Writer;
use crate::daemon::Daemon;
use crate::priority;

/// A commit syncs and ends a segment, so during a scan there are few.
const BULK_COMMIT_AFTER: Duration = Duration::from_secs(4);
const SETTLE_AFTER: Duration = Duration::from_secs(20);

/// The thread's work, until the daemon stops.
pub(crate) fn run(daemon: &Daemon) {
    priority::give_way();
    let bell = &daemon.search.bell.1;
    while !daemon.activity.is_stopping() {
        // The second try is on an index that was opened anew.
        let outcome = catch_up(daemon).or_else(|_| catch_up(daemon));
        if outcome.is_err() {
            // Opening it rang the bell, and a third try at once would fail alike.
            let _ = bell.try_recv();
        }
        *daemon.search.failure.lock() = outcome.as_ref().err().map(Error::to_string);
        if daemon.problems.note("keyword index", outcome).is_some() && !daemon.activity.is_stopping() {
            if bell.recv_timeout(SETTLE_AFTER).is_ok() {
                continue;
            }
            let _ = with_writer(daemon, Writer::settle);
        }
        if !daemon.activity.is_stopping() {
            let _ = bell.recv();
        }
    }
}

fn catch_up(daemon: &Daemon) -> Result<(), Error> {
    let state = &daemon.search;
    // When the work that is in hand must be committed. The daemon stays until it is.
    let mut due = None;
    while !daemon.activity.is_stopping() {
        if let Some((file, urgency)) = with_writer(daemon, |writer| Ok(next(daemon, writer)))? {
            let (by, _) =
                due.get_or_insert_with(|| (Instant::now() + BULK_COMMIT_AFTER, daemon.activity.busy()));
            let (bytes, has_more) = with_writer(daemon, |writer| writer.advance(&daemon.store, file))?;
            state.uncommitted_bytes.fetch_add(bytes, Ordering::Relaxed);
            let mut queues = state.queues.lock();
            if has_more {
                queues[Urgency::Bulk as usize].push_front(file);
            }
            if urgency == Urgency::Fresh && queues[Urgency::Fresh as usize].is_empty() {
                *by = Instant::now();
            }
        } else if let Some((by, _)) = due.as_ref().filter(|_| daemon.intake.unread_bytes() != Some(0)) {
            let _ = state.bell.1.recv_deadline(*by);
        } else {
            break;
        }
        if due.take_if(|(by, _)| *by <= Instant::now()).is_some() {
            commit(daemon)?;
        }
    }
    due.map_or(Ok(()), |_busy| commit(daemon))
}

fn commit(daemon: &Daemon) -> Result<(), Error> {
    with_writer(daemon, |writer| writer.commit().map(|()| daemon.search.publish(writer)))
}

fn next(daemon: &Daemon, writer: &Writer) -> Option<(FileId, Urgency)> {
    let store = daemon.store.read();
    let mut queues = daemon.search.queues.lock();
    let is_behind = |&id: &FileId| store.file(id).is_some_and(|file| lacking(writer.bookmark(id), file) > 0);
    for urgency in [Urgency::Fresh, Urgency::Bulk] {
        if let Some(id) = std::iter::from_fn(|| queues[urgency as usize].pop_front()).find(is_behind) {
            return Some((id, urgency));
        }
    }
    let mut behind: Vec<_> =
        store.files().filter(|file| lacking(writer.bookmark(file.id()), file) > 0).collect();
    behind.sort_by_cached_key(|file| Reverse(store.about(file).updated));
    let bulk = &mut queues[Urgency::Bulk as usize];
    bulk.extend(behind.iter().map(|file| file.id()));
    bulk.pop_front().map(|id| (id, Urgency::Bulk))
}
