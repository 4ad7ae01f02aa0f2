//! The files under some paths that may be sessions, found with no more than a `stat` each.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use pifold_store::Stat;
use walkdir::WalkDir;

#[derive(Default)]
pub(super) struct Listing {
    /// By real path.
    files: HashMap<PathBuf, Stat>,
    /// How many folders and files could not be looked at.
    pub unreadable: usize,
}

impl Listing {
    /// Adds a file of any name, or the files below a folder that have a session's ending. `root` is a real path.
    pub fn add(&mut self, root: &Path, store: &Path) {
        let mut link: Option<PathBuf> = None;
        for entry in WalkDir::new(root).follow_links(true).into_iter().filter_entry(|it| it.path() != store) {
            let Ok(entry) = entry.inspect_err(|error| self.unreadable += usize::from(error.depth() > 0))
            else {
                continue;
            };
            link = link.filter(|link| entry.path().starts_with(link));
            if link.is_none() && entry.path_is_symlink() {
                link = Some(entry.path().to_owned());
            }
            if entry.file_type().is_file() && (entry.depth() == 0 || has_session_ending(entry.path())) {
                // Resolving a path takes a call for each of its folders, so it is done only below a link.
                let real =
                    if link.is_some() { entry.path().canonicalize() } else { Ok(entry.path().to_owned()) };
                match (real, entry.path().metadata()) {
                    (Ok(real), Ok(metadata)) => self.files.extend([(real, Stat::from(&metadata))]),
                    _ => self.unreadable += 1,
                }
            }
        }
    }

    pub fn has(&self, path: &Path) -> bool {
        self.files.contains_key(path)
    }

    pub fn newest_first(self) -> Vec<(PathBuf, Stat)> {
        let mut files = Vec::from_iter(self.files);
        files.sort_unstable_by(|one, other| {
            (Reverse(one.1.modified), &one.0).cmp(&(Reverse(other.1.modified), &other.0))
        });
        files
    }
}

pub(super) fn has_session_ending(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ["jsonl", "json"].iter().any(|each| ending.eq_ignore_ascii_case(each)))
}
