//! The `exclude` setting: globs of files, and of working directories, that are never stored.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use globset::GlobSet;
use parking_lot::Mutex;

use crate::config::{Config, real_path};
use crate::globs::{as_written, beyond_links, compile, with_home};
use crate::memo::Memo;
use crate::settings::Settings;
use crate::worktrees::main_worktree_of;

/// Each worktree that was found to be excluded, with the main one of its repository.
type Worktrees = BTreeMap<PathBuf, PathBuf>;

/// The globs, compiled. It looks at the disk once for each answer, so make a new one for each piece of work.
pub struct Exclusions {
    spellings: Vec<PathBuf>,
    home: Option<PathBuf>,
    /// If they do not compile, they cover everything.
    set: Result<GlobSet, globset::Error>,
    /// A worktree is soon removed, and its sessions then no longer show whose they were.
    worktrees: Mutex<Worktrees>,
    answers: Mutex<BTreeMap<PathBuf, bool>>,
}

impl Exclusions {
    /// A glob that starts with neither `/` nor `~` may match at any depth.
    pub fn new(globs: &[String], home: Option<&Path>) -> Self {
        let mut spellings = Vec::new();
        for glob in globs {
            for written in as_written(glob, home) {
                // Of a glob for any depth, only the links in the home folder can be found.
                let start = match written.strip_prefix("**") {
                    Ok(rest) => with_home(&format!("~/{}", rest.display()), home).into(),
                    Err(_) => written.clone(),
                };
                if start.is_absolute() && compile(std::slice::from_ref(&start)).is_ok() {
                    spellings.extend(beyond_links(&start));
                }
                spellings.push(written);
            }
        }
        spellings.sort();
        spellings.dedup();
        Self {
            set: compile(&spellings),
            spellings,
            home: home.map(Path::to_owned),
            worktrees: Mutex::default(),
            answers: Mutex::default(),
        }
    }

    /// Those of `settings`, with the worktrees that the store remembers.
    pub fn of(config: &Config, settings: &Settings) -> Self {
        let mut exclusions = Self::new(&settings.exclude, config.home.as_deref());
        if !settings.exclude.is_empty() {
            exclusions.worktrees = Mutex::new(memo(config).load());
        }
        exclusions
    }

    /// Notes in the store which worktrees were found to be excluded.
    pub fn remember(&self, config: &Config) -> Result<(), String> {
        let found = self.worktrees.lock().clone();
        if found.is_empty() {
            return Ok(());
        }
        let mut all = memo(config).load();
        all.extend(found);
        memo(config).save(&all)
    }

    /// Why they cover everything, if that was not meant.
    pub fn flaw(&self) -> Option<String> {
        let flaw = self.set.as_ref().err()?;
        Some(format!("nothing is stored until `exclude` is mended: {}", flaw.kind()))
    }

    /// The globs as they are matched, with the home folder and links written out.
    pub fn spellings(&self) -> &[PathBuf] {
        &self.spellings
    }

    /// Whether both stand for the same globs, with the links as they were when each was made.
    pub fn is_like(&self, other: &Self) -> bool {
        self.spellings == other.spellings
    }

    /// Whether the real path `path`, or a folder above it, matches. This does not look at the disk.
    pub fn matches(&self, path: &Path) -> bool {
        let Ok(set) = &self.set else { return true };
        path.ancestors().any(|each| !each.as_os_str().is_empty() && set.is_match(each))
    }

    /// Whether `path` is excluded: as it is written, where its links lead, or as part of a repository.
    pub fn cover(&self, path: impl AsRef<Path>) -> bool {
        let path = path.as_ref();
        if self.matches(path) {
            return true;
        }
        if self.spellings.is_empty() || !path.is_absolute() {
            return false;
        }
        let mut answers = self.answers.lock();
        *answers.entry(path.to_owned()).or_insert_with(|| self.cover_real(&real_path(path)))
    }

    /// Likewise for a path of another machine. `~/secret` is meant for that folder in any home.
    pub fn cover_elsewhere(&self, path: impl AsRef<Path>) -> bool {
        let path = path.as_ref();
        match (&self.home, within_a_home(path)) {
            (Some(home), Some(rest)) if self.cover(home.join(rest)) => true,
            _ => self.cover(path),
        }
    }

    fn cover_real(&self, real: &Path) -> bool {
        if self.matches(real) {
            return true;
        }
        let mut worktrees = self.worktrees.lock();
        for checkout in real.ancestors() {
            let is_removed = || !checkout.join(".git").exists();
            let main = match main_worktree_of(checkout) {
                None if worktrees.contains_key(checkout) && is_removed() => worktrees.get(checkout).cloned(),
                found => found,
            };
            if let (Some(main), Ok(inside)) = (main, real.strip_prefix(checkout))
                && self.matches(&main.join(inside))
            {
                worktrees.insert(checkout.to_owned(), main);
                return true;
            }
        }
        false
    }
}

impl Default for Exclusions {
    fn default() -> Self {
        Self::new(&[], None)
    }
}

fn within_a_home(path: &Path) -> Option<&Path> {
    let Some(homes) = ["/home", "/Users", "/var/home"].iter().find_map(|homes| path.strip_prefix(homes).ok())
    else {
        return path.strip_prefix("/root").ok();
    };
    let mut parts = homes.components();
    parts.next()?;
    Some(parts.as_path())
}

fn memo(config: &Config) -> Memo<Worktrees> {
    Memo::named("worktrees.json", &config.store)
}
