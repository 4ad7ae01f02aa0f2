//! The projects of a store, and the sessions of each.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use foldhash::HashSet;
use parking_lot::Mutex;
use pifold_store::{FileId, Hash, SharedStore};

use crate::checkouts::Checkouts;
use crate::grouping::{Grouping, Member};

/// A project, as the person is shown it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Project {
    /// The main worktree of the checkout that was last used, of those that are still there.
    pub root: PathBuf,
    /// What it was called then.
    pub name: String,
}

/// Gives the projects of a store. Each search asks for them, so the sessions are grouped anew only after a write.
pub struct ProjectReader {
    store: SharedStore,
    checkouts: Checkouts,
    last: Mutex<Option<Arc<Grouping>>>,
}

impl ProjectReader {
    /// It reads nothing yet.
    pub fn new(store: SharedStore, checkouts: Checkouts) -> Self {
        Self { store, checkouts, last: Mutex::default() }
    }

    /// The projects as they are now.
    pub fn read(&self) -> Projects {
        let last = self.last.lock().clone();
        let grouping = match last {
            Some(last) if last.revision == Some(self.store.revision()) => last,
            _ => Arc::new(Grouping::of(&self.store, &self.checkouts)),
        };
        *self.last.lock() = Some(grouping.clone());
        let projects = vec![OnceLock::new(); grouping.groups.len()];
        Projects { checkouts: self.checkouts.clone(), grouping, projects }
    }
}

/// The projects of a store, as they were when this was made.
pub struct Projects {
    checkouts: Checkouts,
    grouping: Arc<Grouping>,
    /// That of each group. The disk is asked only about those that are wanted.
    projects: Vec<OnceLock<Project>>,
}

impl Projects {
    /// The project of a stored file.
    pub fn of_file(&self, file: FileId) -> Option<&Project> {
        self.grouping.places.get(&file).map(|&(group, _)| self.of_group(group))
    }

    /// The top of the checkout that a stored file's session worked in.
    pub fn checkout_of(&self, file: FileId) -> Option<&Path> {
        self.member(file).map(|member| member.fact.folder.as_path())
    }

    /// The files of the project that the absolute `folder` is in now.
    pub fn files_around(&self, folder: &Path) -> HashSet<FileId> {
        self.files_sharing(&self.checkouts.locate(folder).keys, folder)
    }

    /// Likewise for a session at work in `cwd`. What is recorded of its `file` holds even if `cwd` has gone.
    pub fn files_beside(&self, file: Option<FileId>, cwd: &Path) -> HashSet<FileId> {
        match file.and_then(|file| self.member(file)) {
            Some(Member { cwd: recorded, fact, .. })
                if recorded == cwd && (fact.keys.len() > 1 || !cwd.is_dir()) =>
            {
                self.files_sharing(&fact.keys, cwd)
            }
            _ => self.files_around(cwd),
        }
    }

    /// The files of the project that a person means by `name`: an absolute folder in it, even one that is gone, or
    /// the end of such a folder's path.
    pub fn files_named(&self, name: &Path) -> HashSet<FileId> {
        if name.is_absolute() && name.is_dir() {
            return self.files_around(name);
        }
        let mut files = HashSet::default();
        for (group, members) in self.grouping.groups.iter().enumerate() {
            let has_name = |Member { cwd, fact, .. }: &Member| {
                Path::new(&fact.name) == name
                    || fact.folder.ends_with(name)
                    || (name.is_absolute() && cwd == name)
            };
            let is_meant = self.of_group(group).root.ends_with(name) || members.iter().any(has_name);
            // The name of a folder inside a project means only the sessions that worked in it.
            let meant = members.iter().filter(|member| is_meant || member.cwd.ends_with(name));
            files.extend(meant.map(|member| member.file));
        }
        files
    }

    fn of_group(&self, group: usize) -> &Project {
        self.projects[group].get_or_init(|| project_of(&self.grouping.groups[group], &self.checkouts))
    }

    fn member(&self, file: FileId) -> Option<&Member> {
        self.grouping.places.get(&file).map(|&(group, at)| &self.grouping.groups[group][at])
    }

    fn files_sharing(&self, keys: &[Hash], folder: &Path) -> HashSet<FileId> {
        // Sessions from before the folder was a repository are given its keys only when they are next looked at.
        let mere_folder = self.checkouts.guess(folder).keys;
        let mut files = HashSet::default();
        for members in &self.grouping.groups {
            let is_joined =
                members.iter().any(|member| member.fact.keys.iter().any(|key| keys.contains(key)));
            let joined = members.iter().filter(|member| is_joined || member.fact.keys == mere_folder);
            files.extend(joined.map(|member| member.file));
        }
        files
    }
}

fn project_of(newest_first: &[Member], checkouts: &Checkouts) -> Project {
    let mut tried = HashSet::default();
    for Member { fact, .. } in newest_first {
        let is_new = tried.insert(&fact.folder);
        if is_new && fact.folder.is_dir() {
            return Project { root: checkouts.place_of(&fact.folder).main, name: fact.name.clone() };
        }
    }
    let newest = &newest_first[0].fact;
    Project { root: newest.folder.clone(), name: newest.name.clone() }
}
