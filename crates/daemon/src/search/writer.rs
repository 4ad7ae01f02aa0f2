//! Bringing the index up to the store, a batch of lines at a time.

use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use parking_lot::RwLock;
use pifold_search::{DiskIndex, Document, Error, FileKey};
use pifold_store::{FileId, Store};

use super::Published;
use super::batch::Batch;
use super::bookmark::{Bookmark, Passed};

pub(super) struct Writer {
    index: DiskIndex,
    bookmarks: HashMap<FileId, Arc<Bookmark>>,
    /// The files that were begun anew because what was read of them did not add up to the store's hash.
    reread: HashSet<FileId>,
}

impl Writer {
    /// The index in `folder`, or an empty one in its place if that is not sound.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let opened = std::panic::catch_unwind(|| DiskIndex::open(folder).and_then(Self::on).ok());
        opened.ok().flatten().map_or_else(|| Self::create(folder), Ok)
    }

    pub fn create(folder: &Path) -> Result<Self, Error> {
        folder.parent().filter(|derived| derived.is_file()).map_or(Ok(()), std::fs::remove_file)?;
        Self::on(DiskIndex::create(folder)?)
    }

    fn on(index: DiskIndex) -> Result<Self, Error> {
        let bookmarks = bookmarks_in(&index)?;
        Ok(Self { index, bookmarks, reread: HashSet::default() })
    }

    /// What others may see. Call it only when everything is committed.
    pub fn published(&self) -> Published {
        Published { snapshot: self.index.snapshot(), bookmarks: self.bookmarks.clone() }
    }

    pub fn bookmark(&self, file: FileId) -> Option<&Bookmark> {
        self.bookmarks.get(&file).map(Arc::as_ref)
    }

    /// Indexes the next lines of a file. Gives their size, and whether there are more.
    pub fn advance(&mut self, store: &RwLock<Store>, id: FileId) -> Result<(u64, bool), Error> {
        let key = FileKey(id.0);
        let store = store.read();
        let Some(file) = store.file(id).filter(|file| super::lag::lacking(self.bookmark(id), file) > 0)
        else {
            return Ok((0, false));
        };
        let known = self.bookmark(id).filter(|known| known.generation == file.latest().number).cloned();
        let is_rewritten = known.is_none() && self.bookmarks.contains_key(&id);
        let mut bookmark = known.unwrap_or_else(|| Bookmark::start_of(file.latest().number));
        let batch = Batch::read(&store, file, bookmark.mark.pieces);
        drop(store);

        if is_rewritten {
            self.index.remove(key)?;
        }
        let (mut unfinished, mut bytes) = (Vec::new(), 0);
        for Passed { entry, origin, is_whole } in bookmark.pass(id, &batch) {
            bytes += origin.length;
            for document in entry.message().into_iter().flat_map(|said| Document::of(&entry, said, origin)) {
                if is_whole { self.index.add(document)? } else { unfinished.push(document) }
            }
        }
        if batch.is_last {
            // Either the log is another than the one that was indexed, or it has lost lines.
            if bookmark.mark != batch.extent.end && self.reread.insert(id) {
                self.bookmarks.remove(&id);
                return self.index.remove(key).map(|()| (0, true));
            }
            (bookmark.mark, bookmark.covers) = (batch.extent.end, Some(batch.extent));
        }
        self.index.set_progress(key, &pifold_log::encode(&bookmark), unfinished)?;
        self.bookmarks.insert(id, Arc::new(bookmark));
        Ok((bytes, !batch.is_last))
    }

    pub fn commit(&mut self) -> Result<(), Error> {
        self.index.commit()
    }

    /// Lets go of the threads and the memory that writing takes.
    pub fn settle(&mut self) -> Result<(), Error> {
        self.index.settle()
    }

    /// The files of which the index has bytes, and the store has none.
    pub fn orphans(&self, store: &RwLock<Store>) -> Result<Vec<FileKey>, Error> {
        let mut files = self.index.snapshot().files()?;
        files.extend(self.bookmarks.keys().map(|id| FileKey(id.0)));
        let store = store.read();
        Ok(files.into_iter().filter(|key| store.file(FileId(key.0)).is_none()).collect())
    }

    pub fn purge(&mut self, files: &[FileKey]) -> Result<(), Error> {
        for file in files {
            self.bookmarks.remove(&FileId(file.0));
        }
        self.index.purge(files)
    }
}

pub(super) fn bookmarks_in(index: &DiskIndex) -> Result<HashMap<FileId, Arc<Bookmark>>, Error> {
    let malformed = || Error::Damaged("a bookmark is malformed".to_owned());
    let decode = |(file, bytes): (FileKey, Vec<u8>)| {
        Ok((FileId(file.0), Arc::new(Bookmark::decode(&bytes).ok_or_else(malformed)?)))
    };
    index.snapshot().progress()?.into_iter().map(decode).collect()
}
