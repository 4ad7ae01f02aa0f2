//! The keyword index, shared by the thread that writes it and the searches that read it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use pifold_search::{Error as SearchError, FileKey};

use super::check::check_keywords;
use super::panics::panic_as_damage;
use super::progress::{Progress, Published};
use super::queue::{Queue, Urgency};
use super::writer::{Writer, folder_in};
use crate::error::Error;
use crate::sessions::Sessions;
use crate::wakeup::Wakeup;

/// The words of every stored session. A search reads the last commit, and never waits for the writer.
pub struct KeywordIndex {
    pub(super) sessions: Sessions,
    pub(super) progress: Progress,
    folder: PathBuf,
    /// Absent until it is first needed, and after a failure. No other lock is held across a call.
    writer: Mutex<Option<Writer>>,
    queue: Queue,
    wakeup: Wakeup,
}

impl KeywordIndex {
    pub(crate) fn new(sessions: Sessions, store: &Path) -> Self {
        Self {
            sessions,
            progress: Progress::default(),
            folder: folder_in(store),
            writer: Mutex::default(),
            queue: Queue::default(),
            wakeup: Wakeup::default(),
        }
    }

    /// What the indexing thread waits on.
    pub fn wakeup(&self) -> &Wakeup {
        &self.wakeup
    }

    /// Says that the store has more of `file`. Files that are read in the order in which they were stored
    /// share their frames.
    pub fn enqueue(&self, file: FileKey, urgency: Urgency) {
        self.queue.push(file, urgency);
    }

    /// Whether a file that was written a moment ago is still waiting.
    pub fn has_fresh_files(&self) -> bool {
        self.queue.has_fresh()
    }

    /// The file to index next, unless the index has all that the store has.
    pub fn next_file(&self) -> Result<Option<(FileKey, Urgency)>, SearchError> {
        if self.is_needless() {
            return Ok(None);
        }
        self.with_writer(|writer| {
            while let Some((file, urgency)) = self.queue.pop() {
                if writer.is_behind(file) {
                    return Ok(Some((file, urgency)));
                }
            }
            for file in writer.files_behind() {
                self.queue.push(file, Urgency::Bulk);
            }
            Ok(self.queue.pop())
        })
    }

    /// Indexes about a megabyte of `file`. It can be found after the next [`KeywordIndex::commit`].
    pub fn index_chunk(&self, file: FileKey) -> Result<(), SearchError> {
        let indexed = self.with_writer(|writer| writer.index_chunk(file))?;
        self.progress.add_uncommitted_bytes(indexed.bytes);
        if indexed.has_more {
            self.queue.put_back(file);
        }
        Ok(())
    }

    /// Makes what was indexed durable and searchable.
    pub fn commit(&self) -> Result<(), SearchError> {
        self.with_writer(|writer| {
            writer.commit()?;
            self.progress.publish(writer.published());
            Ok(())
        })
    }

    /// Lets go of the threads and the memory that writing takes. Call it only when everything is committed.
    pub fn settle(&self) -> Result<(), SearchError> {
        if self.is_needless() {
            return Ok(());
        }
        self.with_writer(Writer::settle)
    }

    /// The index as of its last commit. This waits only for it to be opened.
    pub fn published(&self) -> Result<Arc<Published>, Error> {
        if self.progress.now().published.is_none() && !self.is_needless() {
            self.with_writer(|_| Ok(()))?;
        }
        Ok(self.progress.now().published.unwrap_or_default())
    }

    /// Runs `search`, and once more on a sound index if its files were damaged while they were open.
    pub fn healing<T, E: From<Error>>(
        &self,
        is_damage: impl Fn(&E) -> bool,
        mut search: impl FnMut() -> Result<T, E>,
    ) -> Result<T, E> {
        if let Ok(outcome) = panic_as_damage(|| Ok(search()))
            && !outcome.as_ref().is_err_and(is_damage)
        {
            return outcome;
        }
        tracing::warn!("a search failed in the keyword index, which is checked and opened anew");
        *self.writer.lock() = None;
        self.with_writer(|_| Ok(())).map_err(Error::from)?;
        search()
    }

    /// Leaves no byte in the index of any file that the store has forgotten.
    pub(crate) fn purge(&self) -> Result<(), Error> {
        let purge = |writer: &mut Writer| {
            writer.purge(&writer.forgotten_files()?)?;
            self.progress.publish(writer.published());
            Ok(())
        };
        if self.with_writer(purge).is_err() {
            // This time on an index that was opened anew.
            self.with_writer(purge)?;
        }
        // A scrub leaves successors to index.
        self.wakeup.wake();
        Ok(())
    }

    /// Rebuilds the index if it disagrees with the log of the store at `root`. Otherwise it only catches up.
    pub fn rebuild_if_unsound(&self, root: &Path) {
        // Beside a writer, a check may miss files that are being merged away. So a fault counts only if it is
        // still there once the writer is at rest.
        let check_at_rest = |writer: &mut Writer| {
            writer.commit()?;
            writer.settle()?;
            self.progress.publish(writer.published());
            Ok(check_keywords(root).is_empty())
        };
        if !check_keywords(root).is_empty() && !self.with_writer(check_at_rest).unwrap_or(false) {
            self.rebuild();
        }
        self.wakeup.wake();
    }

    /// Empties the index, which is then filled again from the log.
    fn rebuild(&self) {
        let mut slot = self.writer.lock();
        if let Some(mut old) = slot.take() {
            // Its merges would else go on writing into the folder.
            let _ = old.settle();
        }
        // If this fails, so does the indexing thread, which reports it.
        if let Ok(writer) = Writer::create(self.sessions.clone(), &self.folder) {
            self.progress.publish(writer.published());
            *slot = Some(writer);
        }
        self.wakeup.wake();
    }

    /// An empty store gets no index, so that a daemon with nothing to do writes nothing.
    fn is_needless(&self) -> bool {
        self.sessions.is_empty() && !self.folder.exists()
    }

    /// Runs `act` on the writer. After a failure, the next call checks the index and opens it anew.
    fn with_writer<T>(
        &self,
        act: impl FnOnce(&mut Writer) -> Result<T, SearchError>,
    ) -> Result<T, SearchError> {
        let mut slot = self.writer.lock();
        panic_as_damage(|| {
            let mut writer = match slot.take() {
                Some(writer) => writer,
                None => self.open()?,
            };
            let value = act(&mut writer)?;
            *slot = Some(writer);
            Ok(value)
        })
    }

    fn open(&self) -> Result<Writer, SearchError> {
        let mut writer = Writer::open(self.sessions.clone(), &self.folder)?;
        // A crash may have fallen between the store's forgetting and ours.
        let forgotten = writer.forgotten_files()?;
        if !forgotten.is_empty() {
            writer.purge(&forgotten)?;
        }
        self.progress.publish(writer.published());
        self.wakeup.wake();
        Ok(writer)
    }
}
