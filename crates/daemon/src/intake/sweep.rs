//! Taking a list of files into the store, a frame at a time.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use pifold_store::{Error, FileId, Staged, Stat};

use super::exclude::Exclusions;
use super::listing::Listing;
use crate::daemon::Daemon;
use crate::search::Urgency;

const LONG_FROM_BYTES: u64 = 16 << 20;

/// The files that are not taken in, each as it was when it was read, so that no pass reads it again.
pub(super) type Rejects = HashMap<PathBuf, Stat>;

pub(super) struct Sweep {
    urgency: Urgency,
    /// With how many bytes of each are new.
    queue: VecDeque<(PathBuf, Stat, u64)>,
    pub unread_bytes: u64,
    has_written: bool,
    /// The sessions that were listed, whether they had anything new or not.
    pub sessions: Vec<FileId>,
    /// The files that are excluded, or were forgotten.
    pub declined: Vec<PathBuf>,
    /// The files that are unreadable or no sessions, each with the reason.
    pub skipped: Vec<(PathBuf, String)>,
    /// How many folders and files could not even be listed.
    pub unlisted: usize,
}

impl Sweep {
    pub fn new(
        daemon: &Daemon,
        listing: Listing,
        urgency: Urgency,
        exclusions: &Exclusions,
        rejects: &Rejects,
    ) -> Self {
        let (mut queue, mut sessions, mut declined) = (VecDeque::new(), Vec::new(), Vec::new());
        let (unlisted, files) = (listing.unreadable, listing.newest_first());
        let store = daemon.store.read();
        for (path, stat) in files {
            let stored = store.present_at(&path);
            if let Some(file) = stored.filter(|_| store.is_current(&path, stat)) {
                sessions.push(file.id());
            } else if exclusions.cover(&path)
                || stored.is_some_and(|it| exclusions.cover(store.about(it).cwd))
            {
                declined.push(path);
            } else if rejects.get(&path) != Some(&stat) {
                let new_bytes = stat.bytes.saturating_sub(stored.map_or(0, |file| file.latest().bytes()));
                queue.push_back((path, stat, new_bytes.max(1)));
            }
        }
        let unread_bytes = queue.iter().map(|(_, _, bytes)| bytes).sum();
        let urgency = if unread_bytes > LONG_FROM_BYTES { Urgency::Bulk } else { urgency };
        Self {
            urgency,
            queue,
            unread_bytes,
            has_written: false,
            sessions,
            declined,
            skipped: Vec::new(),
            unlisted,
        }
    }

    /// Whether what is left takes long enough to hold up other work.
    pub fn is_long(&self) -> bool {
        self.unread_bytes > LONG_FROM_BYTES
    }

    pub fn is_done(&self) -> bool {
        self.queue.is_empty()
    }

    /// Stages the next file, or a frame's worth of it. Only a failure of the store itself is an error.
    pub fn step(
        &mut self,
        daemon: &Daemon,
        exclusions: &Exclusions,
        rejects: &mut Rejects,
    ) -> Result<(), Error> {
        let Some((path, stat, mut unread)) = self.queue.pop_front() else { return Ok(()) };
        self.unread_bytes -= unread;
        let mut store = daemon.store.write();
        let staged = store.stage(&path, &|header| !exclusions.cover(Path::new(&header.cwd)));
        if let Ok(Staged::Part(id)) = staged {
            unread = stat.bytes.saturating_sub(store.file(id).map_or(0, |file| file.latest().bytes())).max(1);
        }
        // Whoever waits for the store gets it before the next step does.
        parking_lot::RwLockWriteGuard::unlock_fair(store);
        match staged {
            Ok(Staged::Unchanged(id)) => self.sessions.push(id),
            Ok(Staged::Whole(id)) => {
                self.sessions.push(id);
                self.wrote(daemon, id);
            }
            Ok(Staged::Part(id)) => {
                self.unread_bytes += unread;
                self.queue.push_front((path, stat, unread));
                self.wrote(daemon, id);
            }
            Ok(Staged::Declined) => {
                rejects.insert(path.clone(), stat);
                self.declined.push(path);
            }
            Err(error @ Error::Source { .. }) => {
                rejects.insert(path.clone(), stat);
                self.skipped.push((path, error.to_string()));
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn wrote(&mut self, daemon: &Daemon, file: FileId) {
        self.has_written = true;
        // Fresh lines are announced once they are committed, since the index drops what it cannot read yet.
        if self.urgency == Urgency::Bulk {
            daemon.search.expect(file, self.urgency);
            daemon.search.wake();
        }
    }

    /// Makes what was staged durable.
    pub fn finish(&self, daemon: &Daemon) -> Result<(), Error> {
        if !self.has_written {
            return Ok(());
        }
        let mut store = daemon.store.write();
        store.commit()?;
        daemon.semantic.wake();
        match self.urgency {
            Urgency::Fresh => self.sessions.iter().for_each(|&file| daemon.search.expect(file, self.urgency)),
            Urgency::Bulk => store.flush(),
        }
        Ok(())
    }
}
