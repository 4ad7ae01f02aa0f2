//! What is left to embed, in which order, and how long it will take.

use std::cmp::Reverse;
use std::time::Duration;

use pifold_search::FileKey;
use pifold_search::meaning::{Cursor, Index, Tier};
use pifold_store::{FileId, State, Store, StoredFile};

use crate::daemon::Daemon;

/// A tier of a file that has not been read to its end.
#[derive(Clone, Copy)]
pub(super) struct Task {
    pub file: FileId,
    pub tier: Tier,
}

/// Bytes of session files.
#[derive(Default)]
pub(super) struct Coverage {
    all: u64,
    /// By tier.
    left: [u64; 2],
}

/// What the work so far has cost.
#[derive(Clone, Copy, Default)]
pub(super) struct Pace {
    pub file_bytes: u64,
    /// The text that each tier has in those bytes.
    pub text_bytes: [u64; 2],
    /// The text that was dealt with, repeats included, and the time that this took.
    pub done_bytes: u64,
    pub time: Duration,
}

/// Where to go on reading `file`: at its start, if it has been rewritten.
pub(super) fn resumed(cursor: Cursor, file: &StoredFile) -> Cursor {
    let latest = file.latest();
    let fits = cursor.generation == latest.number && cursor.bytes + cursor.tail_bytes <= latest.bytes();
    if fits { cursor } else { Cursor { generation: latest.number, ..Cursor::default() } }
}

fn bytes_left(index: Option<&Index>, file: &StoredFile, tier: Tier) -> u64 {
    let cursor = index.map(|index| index.cursor(FileKey(file.id().0), tier)).unwrap_or_default();
    let Cursor { bytes, tail_bytes, .. } = resumed(cursor, file);
    file.latest().bytes() - bytes - tail_bytes
}

fn present(store: &Store) -> impl Iterator<Item = &StoredFile> {
    store.files().filter(|file| file.state() == State::Present)
}

/// The open sessions, then all dialogue from the newest back, then likewise the tools. The first is last.
pub(super) fn tasks(daemon: &Daemon, index: Option<&Index>) -> Vec<Task> {
    let open = daemon.semantic.shared.lock().open_files.clone();
    let open: Vec<_> = open.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let store = daemon.store.read();
    let mut tasks = Vec::new();
    for file in present(&store) {
        for tier in Tier::ALL.into_iter().filter(|&tier| bytes_left(index, file, tier) > 0) {
            let urgency =
                (open.iter().any(|path| path == file.path()), Reverse(tier), store.about(file).updated);
            tasks.push((urgency, Task { file: file.id(), tier }));
        }
    }
    tasks.sort_by(|one, other| one.0.cmp(&other.0));
    tasks.into_iter().map(|(_, task)| task).collect()
}

impl Coverage {
    pub fn of(store: &Store, index: Option<&Index>, is_wanted: impl Fn(FileKey) -> bool) -> Self {
        let mut coverage = Self::default();
        for file in present(store).filter(|file| is_wanted(FileKey(file.id().0))) {
            coverage.all += file.latest().bytes();
            for tier in Tier::ALL {
                coverage.left[tier as usize] += bytes_left(index, file, tier);
            }
        }
        coverage
    }

    /// For each tier. It is 100 only when nothing is left.
    pub fn percents(&self) -> [u8; 2] {
        self.left.map(|left| ((self.all - left) * 100).checked_div(self.all).unwrap_or(100) as u8)
    }

    pub fn seconds_left(&self, pace: Pace) -> Option<u64> {
        let text_in =
            |tier: usize| self.left[tier] as f64 * pace.text_bytes[tier] as f64 / pace.file_bytes as f64;
        let seconds = (text_in(0) + text_in(1)) * pace.time.as_secs_f64() / pace.done_bytes as f64;
        seconds.is_finite().then_some(seconds.ceil() as u64)
    }
}
