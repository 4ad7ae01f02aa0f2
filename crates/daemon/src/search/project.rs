//! Which project a working directory belongs to: a git repository with its worktrees, or else itself.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

/// Remembers its answers, since many sessions share a folder.
#[derive(Default)]
pub(crate) struct Projects(HashMap<PathBuf, PathBuf>);

impl Projects {
    /// The folder that stands for the project of `cwd`: for a repository, its main worktree.
    pub fn root(&mut self, cwd: impl AsRef<Path>) -> &Path {
        let cwd = cwd.as_ref();
        self.0.entry(cwd.to_owned()).or_insert_with(|| {
            let real = cwd.is_absolute().then(|| cwd.canonicalize().unwrap_or_else(|_| cwd.to_owned()));
            real.map_or_else(
                || cwd.to_owned(),
                |real| real.ancestors().find_map(repository_at).unwrap_or(real),
            )
        })
    }
}

fn repository_at(folder: &Path) -> Option<PathBuf> {
    let git = folder.join(".git");
    let main_worktree = || {
        let private = folder.join(fs::read_to_string(&git).ok()?.strip_prefix("gitdir:")?.trim());
        let common = private.join(fs::read_to_string(private.join("commondir")).ok()?.trim());
        let common = common.canonicalize().ok()?;
        Some(if common.ends_with(".git") { common.parent()?.to_owned() } else { common })
    };
    let linked = git.metadata().ok()?.is_file().then(main_worktree).flatten();
    Some(linked.unwrap_or_else(|| folder.to_owned()))
}
