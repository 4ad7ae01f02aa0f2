//! What a folder is part of, as the disk has it now.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use foldhash::HashMap;
use parking_lot::Mutex;
use pifold_settings::{main_worktree_of, real_path};
use pifold_store::{Hash, ProjectFact};

use crate::git::Repository;
use crate::keys;

/// Looks at the disk, and remembers what git said, which takes seconds in a very large repository. A clone shares
/// that memory.
#[derive(Clone)]
pub struct Checkouts {
    home: Option<PathBuf>,
    /// By main worktree, each with the time at which its configuration had last changed.
    known: Arc<Mutex<HashMap<PathBuf, (SystemTime, Repository)>>>,
}

/// Where a working directory is. Outside any repository, both folders are itself.
pub(crate) struct Place {
    /// The top of its checkout.
    pub top: PathBuf,
    /// The main worktree of its repository.
    pub main: PathBuf,
    is_repository: bool,
}

impl Checkouts {
    /// A repository in `home` itself is for dotfiles, and does not make one project of all that is below it.
    pub fn new(home: Option<&Path>) -> Self {
        Self { home: home.map(real_path), known: Arc::default() }
    }

    /// The project of the working directory `cwd`.
    pub fn locate(&self, cwd: &Path) -> ProjectFact {
        let place = self.place_of(cwd);
        let repository = if place.is_repository { self.repository(&place) } else { Repository::default() };
        let commit = repository.first_commit.as_deref().map(keys::of_commit);
        // One folder, such as `/workspace`, may hold one repository after another, and must not join them.
        let remote = repository.remote_url.as_deref().and_then(keys::of_remote);
        let other = remote.unwrap_or_else(|| self.folder_key(&place.main));
        ProjectFact::new(place.top, name_of(&place.main), commit.into_iter().chain([other]).collect())
    }

    /// Likewise, as far as that can be told without git.
    pub(crate) fn guess(&self, cwd: &Path) -> ProjectFact {
        let Place { top, main, .. } = self.place_of(cwd);
        ProjectFact::new(top, name_of(&main), vec![self.folder_key(&main)])
    }

    pub(crate) fn folder_key(&self, folder: &Path) -> Hash {
        keys::of_folder(folder)
    }

    pub(crate) fn place_of(&self, cwd: &Path) -> Place {
        let alone = |folder: PathBuf| Place { top: folder.clone(), main: folder, is_repository: false };
        if !cwd.is_absolute() {
            return alone(cwd.to_owned());
        }
        let real = real_path(cwd);
        let mut below_home = real.ancestors().take_while(|&folder| Some(folder) != self.home.as_deref());
        match below_home.find(|folder| folder.join(".git").exists()) {
            Some(top) => {
                let main = main_worktree_of(top).unwrap_or_else(|| top.to_owned());
                Place { top: top.to_owned(), main, is_repository: true }
            }
            None => alone(real),
        }
    }

    fn repository(&self, Place { top, main, .. }: &Place) -> Repository {
        // A new remote changes this, and so does another repository in the same folder.
        let configured = [main.join(".git/config"), top.join(".git")]
            .iter()
            .find_map(|path| path.metadata().and_then(|metadata| metadata.modified()).ok());
        if let Some((then, repository)) = self.known.lock().get(main)
            && Some(*then) == configured
        {
            return repository.clone();
        }
        let repository = Repository::at(top);
        if let Some(configured) = configured
            && repository.first_commit.is_some()
        {
            self.known.lock().insert(main.clone(), (configured, repository.clone()));
        }
        repository
    }
}

/// A bare repository is `shop.git`, or a hidden folder such as `shop/.bare` beside its worktrees.
fn name_of(main: &Path) -> String {
    let named = if main.ends_with(".bare") { main.parent().unwrap_or(main) } else { main };
    let name = named.file_name().unwrap_or(named.as_os_str()).to_string_lossy();
    name.strip_suffix(".git").unwrap_or(&name).to_owned()
}
