//! Recording each session's project in the log, while its folder is there to be asked.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use pifold_store::{Error, FileId, ProjectFact, SharedStore, StoredFile};

use crate::checkouts::Checkouts;

/// Records the project of each file of this machine's that `is_wanted`, if it has none yet or may have a better one now.
pub fn note_projects(
    store: &SharedStore,
    checkouts: &Checkouts,
    is_wanted: impl Fn(FileId) -> bool,
) -> Result<(), Error> {
    let mut unsettled = Vec::new();
    store.read(|store| {
        // It takes no facts until it is repaired.
        if store.is_damaged() {
            return;
        }
        for file in store.files().filter(|file| store.is_own(file) && is_wanted(file.id())) {
            let (cwd, known) = (PathBuf::from(store.about(file).cwd), store.project(file.id()));
            if known.as_ref().is_none_or(|known| may_change(known, file, &cwd, checkouts)) {
                unsettled.push((file.id(), cwd, known));
            }
        }
    });

    let (mut by_folder, mut news) = (HashMap::default(), Vec::new());
    for (id, cwd, known) in unsettled {
        // A folder that is gone has nothing to add to what is known.
        if known.is_some() && !cwd.is_dir() {
            continue;
        }
        let now: &ProjectFact = by_folder.entry(cwd).or_insert_with_key(|cwd| checkouts.locate(cwd));
        if known.as_ref() != Some(now) {
            news.push((id, now.clone()));
        }
    }
    if news.is_empty() {
        return Ok(());
    }
    store.write(|store| store.keep_projects(&news))
}

/// A mere folder may have become a repository, and a file may have been rewritten with another working directory.
fn may_change(known: &ProjectFact, file: &StoredFile, cwd: &Path, checkouts: &Checkouts) -> bool {
    let is_mere_folder = known.keys == [checkouts.folder_key(&known.folder)];
    is_mere_folder || (file.latest().number > 1 && !cwd.starts_with(&known.folder))
}
