//! Erasing what has been forgotten, and checking what is on the disk.

use std::path::Path;

use foldhash::HashSet;
use pifold_search::FileKey;
use pifold_search::meaning::Index;
use pifold_store::{Archive, FileId};

use super::folder_in;
use crate::Error;
use crate::daemon::Daemon;

/// Leaves no vector that comes only from files which the store no longer has: a vector gives away much of its
/// text. This holds while search by meaning is off, too.
pub(crate) fn purge(daemon: &Daemon) -> Result<(), Error> {
    let (state, kept) = (&daemon.semantic, kept_files(daemon));
    state.any_index();
    // The worker may not put another index in the folder meanwhile.
    let mut slot = state.index.lock();
    // What cannot be read, or written anew, goes whole.
    if slot.clone().flatten().is_none_or(|index| index.retain(&kept).is_err()) {
        *slot = None;
        let explain =
            |cause| Error::refused(format_args!("cannot erase {}: {cause}", state.folder.display()));
        Index::remove(&state.folder).map_err(explain)?;
    }
    state.wake();
    Ok(())
}

/// A crash can fall between forgetting a file and purging it.
pub(super) fn purge_leftovers(daemon: &Daemon) -> Result<(), Error> {
    let files = daemon.semantic.any_index().map(|index| index.files()).unwrap_or_default();
    if files.is_subset(&kept_files(daemon)) { Ok(()) } else { purge(daemon) }
}

fn kept_files(daemon: &Daemon) -> HashSet<FileKey> {
    daemon.store.read().files().map(|file| FileKey(file.id().0)).collect()
}

/// What is wrong with the vectors of the store at `root`. They may lag behind the log. This writes nothing.
pub fn check(root: &Path) -> Vec<String> {
    let folder = folder_in(root);
    let inspection = Index::inspect(&folder);
    let mut findings: Vec<_> =
        inspection.damaged.iter().map(|path| format!("{} is damaged", path.display())).collect();
    // Opened second, so that it is no older than the index. If it cannot be, checking the log says so.
    let Ok(archive) = Archive::open(root) else { return findings };
    let is_ahead = inspection.cursors.iter().any(|(file, cursor)| {
        let latest = archive.file(FileId(file.0)).map(|file| (file.latest().number, file.latest().bytes()));
        latest < Some((cursor.generation, cursor.bytes + cursor.tail_bytes))
    });
    findings.extend(is_ahead.then(|| format!("{} has lines that the log lacks", folder.display())));
    findings
}
