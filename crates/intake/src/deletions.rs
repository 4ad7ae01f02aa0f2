//! Telling the store which of its files are gone.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use pifold_store::{Error, SharedStore};

/// The paths at which the store believes its files to be, as far as they are wanted.
pub fn present_paths(store: &SharedStore, is_wanted: impl Fn(&Path) -> bool) -> BTreeSet<PathBuf> {
    store.read(|store| {
        let present = store.present_files().filter(|file| is_wanted(file.path()));
        present.map(|file| file.path().to_owned()).collect()
    })
}

/// Marks as deleted those stored files that `may_be_gone`, and are. Call this only after a whole sweep, which
/// has followed any file that merely moved.
pub fn note_deletions(store: &SharedStore, may_be_gone: impl Fn(&Path) -> bool) -> Result<(), Error> {
    let mut gone = present_paths(store, may_be_gone);
    gone.retain(|path| is_gone(path));
    if gone.is_empty() {
        return Ok(());
    }
    store.write(|store| {
        // A move may be staged by a sweep that this one has interrupted.
        store.commit()?;
        for path in gone {
            if let Some(file) = store.present_at(&path) {
                store.stage_deletion(file.id())?;
            }
        }
        store.commit()
    })
}

/// Whether nothing is at `path`. A file that merely cannot be looked at is not gone.
pub fn is_gone(path: &Path) -> bool {
    path.metadata().is_err_and(|error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory))
}
