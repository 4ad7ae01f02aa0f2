//! The place on this machine that stands for a working directory on another.

use std::path::{Path, PathBuf};

use pifold_store::{Archive, ProjectFact, StoredFile};

use crate::checkouts::Checkouts;

impl Checkouts {
    /// Where a session that worked in `cwd` should go on: in the checkout around `here` if that is of its project, or
    /// else in the one that this machine's latest session of the project used. With neither, it stays `cwd`.
    pub fn counterpart(&self, archive: &Archive, file: &StoredFile, cwd: &Path, here: &Path) -> PathBuf {
        let Some(theirs) = archive.project(file.id()) else { return cwd.to_owned() };
        let mut own = Vec::from_iter(archive.files().filter(|file| archive.is_own(file)));
        // Pi starts a file's name with the time.
        own.sort_by_key(|file| file.path().file_name());
        let recorded = own.iter().rev().filter_map(|file| archive.project(file.id()));
        let is_of_the_project = |ours: &ProjectFact| {
            ours.keys.iter().any(|key| theirs.keys.contains(key)) && ours.folder.is_dir()
        };
        let Some(ours) = [self.locate(here)].into_iter().chain(recorded).find(is_of_the_project) else {
            return cwd.to_owned();
        };
        let inside = cwd
            .strip_prefix(&theirs.folder)
            .map(|rest| PathBuf::from_iter(ours.folder.join(rest).components()));
        inside.ok().filter(|folder| folder.is_dir()).unwrap_or(ours.folder)
    }
}
