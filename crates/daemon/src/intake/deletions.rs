//! Telling the store which of its files are gone.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use pifold_store::{Error, State};

use crate::daemon::Daemon;

/// The paths at which the store believes its files to be, as far as they are wanted.
pub(super) fn present_paths(daemon: &Daemon, is_wanted: impl Fn(&Path) -> bool) -> BTreeSet<PathBuf> {
    let store = daemon.store.read();
    let present = store.files().filter(|file| file.state() == State::Present && is_wanted(file.path()));
    present.map(|file| file.path().to_owned()).collect()
}

/// Call this after a sweep, which has then followed any file that merely moved, unless it was cut short.
pub(super) fn note_deletions(daemon: &Daemon, may_be_gone: impl Fn(&Path) -> bool) -> Result<(), Error> {
    let mut gone = present_paths(daemon, may_be_gone);
    gone.retain(|path| is_gone(path));
    if gone.is_empty() || daemon.activity.is_stopping() {
        return Ok(());
    }
    let mut store = daemon.store.write();
    // A move may be staged by a sweep that this one has interrupted.
    store.commit()?;
    for path in gone {
        store.present_at(&path).map(|file| file.id()).map_or(Ok(()), |id| store.stage_deletion(id))?;
    }
    store.commit()
}

/// A file that merely cannot be looked at is not gone.
pub(super) fn is_gone(path: &Path) -> bool {
    path.metadata().is_err_and(|error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory))
}
