//! The files under some paths that may be sessions, found with no more than a `stat` each.

use std::cmp::Reverse;
use std::io;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use pifold_store::{SharedStore, Stat};
use walkdir::WalkDir;

use crate::trouble::may_pass;

/// Files that may be sessions.
pub struct Listing {
    /// The store's own folder, which is passed over.
    store: PathBuf,
    /// By real path.
    files: HashMap<PathBuf, Stat>,
    /// How many folders and files could not be looked at.
    pub(crate) unreadable: usize,
    /// Whether another try may find more.
    pub(crate) is_worth_retrying: bool,
}

impl Listing {
    /// An empty listing, for the store whose real path is `store`.
    pub fn new(store: &Path) -> Self {
        Self { store: store.to_owned(), files: HashMap::default(), unreadable: 0, is_worth_retrying: false }
    }

    /// Adds a file of any name, or the files below a folder that have a session's ending. `root` is a real path.
    pub fn add(&mut self, root: &Path) {
        let store = self.store.clone();
        let mut link: Option<PathBuf> = None;
        for entry in WalkDir::new(root).follow_links(true).into_iter().filter_entry(|it| it.path() != store) {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    self.is_worth_retrying |= error.io_error().is_some_and(may_pass);
                    // A root need not exist.
                    if error.depth() > 0 || root.exists() {
                        self.unreadable += 1;
                    }
                    continue;
                }
            };
            let is_below_link = link.as_ref().is_some_and(|link| entry.path().starts_with(link));
            if !is_below_link {
                link = if entry.path_is_symlink() { Some(entry.path().to_owned()) } else { None };
            }
            let is_wanted =
                entry.file_type().is_file() && (entry.depth() == 0 || has_session_ending(entry.path()));
            if is_wanted && let Err(cause) = self.add_file(entry.path(), link.is_some()) {
                self.is_worth_retrying |= may_pass(&cause);
                self.unreadable += 1;
            }
        }
    }

    /// Adds each file that is where the store last saw one, in whatever folder. One that was deleted may be back.
    pub fn add_stored(&mut self, store: &SharedStore) {
        let unlisted: Vec<PathBuf> = store.read(|store| {
            let own = store.files().filter(|file| store.is_own(file));
            own.map(|file| file.path()).filter(|path| !self.has(path)).map(Path::to_owned).collect()
        });
        for path in unlisted.iter().filter(|path| path.is_file()) {
            self.add(path);
        }
    }

    fn add_file(&mut self, path: &Path, is_through_link: bool) -> io::Result<()> {
        // Resolving a path takes a call for each of its folders, so it is done only below a link.
        let real = if is_through_link { path.canonicalize()? } else { path.to_owned() };
        self.files.insert(real, Stat::from(&path.metadata()?));
        Ok(())
    }

    /// Whether it has the file with this real path.
    pub fn has(&self, path: &Path) -> bool {
        self.files.contains_key(path)
    }

    /// Its files' real paths, in no order.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.keys().map(PathBuf::as_path)
    }

    pub(crate) fn newest_first(self) -> Vec<(PathBuf, Stat)> {
        let mut files = Vec::from_iter(self.files);
        files.sort_unstable_by(|one, other| {
            (Reverse(one.1.modified), &one.0).cmp(&(Reverse(other.1.modified), &other.0))
        });
        files
    }
}

/// Whether a file of this name, found in a folder, is tried as a session.
pub fn has_session_ending(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ["jsonl", "json"].iter().any(|each| ending.eq_ignore_ascii_case(each)))
}
