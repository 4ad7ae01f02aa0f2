//! A stored session as a search sees it, and reading one line of it.

use std::cmp::Reverse;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use pifold_search::{FileKey, Origin};
use pifold_session::{Entry, Line, SessionId};
use pifold_store::{About, FileId, Hash, State, Store, StoredFile};

use crate::daemon::Daemon;

#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub id: FileId,
    pub path: PathBuf,
    pub session: SessionId,
    pub about: About,
    pub is_deleted: bool,
}

impl Place {
    fn of(store: &Store, file: &StoredFile) -> Self {
        Self {
            id: file.id(),
            path: file.path().to_owned(),
            session: file.session(),
            about: store.about(file),
            is_deleted: file.state() == State::Deleted,
        }
    }

    /// Every stored session, newest first.
    pub fn all(daemon: &Daemon) -> Vec<Self> {
        let store = daemon.store.read();
        let mut places: Vec<_> = store.files().map(|file| Self::of(&store, file)).collect();
        places.sort_by(|one, other| Reverse(&one.about.updated).cmp(&Reverse(&other.about.updated)));
        places
    }

    /// The sessions that `origins` are in. Forks come after their original, and deleted files last.
    pub fn each(daemon: &Daemon, origins: impl IntoIterator<Item = Origin>) -> Vec<(Self, Origin)> {
        let store = daemon.store.read();
        let place = |origin: Origin| Some((Self::of(&store, store.file(FileId(origin.file.0))?), origin));
        let mut places: Vec<_> = origins.into_iter().filter_map(place).collect();
        places.sort_by_cached_key(|(place, _)| {
            (place.is_deleted, place.about.started.clone(), place.path.clone())
        });
        places
    }

    pub fn key(&self) -> FileKey {
        FileKey(self.id.0)
    }

    /// The bytes of a line, unless the log has lost them.
    pub fn line(&self, daemon: &Daemon, origin: Origin) -> Option<Vec<u8>> {
        let hash = Hash(origin.line_hash);
        // The session's own file gives a line for the price of its bytes, and the log for that of a whole frame.
        let from_file = || {
            let mut bytes = vec![0; origin.length.try_into().ok()?];
            let file = self.path.is_file().then(|| File::open(&self.path))?.ok()?;
            file.read_exact_at(&mut bytes, origin.offset).ok()?;
            (Hash::of(&bytes) == hash).then_some(bytes)
        };
        from_file().or_else(|| Some(daemon.store.read().line(hash).ok()?.to_vec()))
    }

    pub fn entry(&self, daemon: &Daemon, origin: Origin) -> Option<Entry> {
        let Line::Entry(mut entry) = Line::parse(&self.line(daemon, origin)?) else { return None };
        entry.line = origin.line;
        Some(entry)
    }
}
