//! The sled catalog: what is known of each file beyond its bytes. It is a cache, rebuilt from the log.

use std::fs;
use std::path::{Path, PathBuf};

use bincode::{Decode, Encode};
use foldhash::HashMap;
use pifold_log::Hash;

use crate::{About, FileId, Stat};

const CACHE_BYTES: u64 = 4 << 20;

#[derive(Clone, Debug, Default, Encode, Decode)]
pub(crate) struct Row {
    /// How far into the log this row has read: a generation, and its length.
    pub covers: (u32, u64),
    pub about: About,
    /// The file on disk when it was last read, with the hash of the first and the last bytes then stored.
    pub seen: Option<(Stat, Hash)>,
}

/// Rows are served from memory. sled only carries them from one run to the next, so if it fails, the cost is
/// a slower start.
#[derive(Default)]
pub(crate) struct Catalog {
    rows: HashMap<FileId, Row>,
    saved: Option<(PathBuf, sled::Db)>,
}

impl Catalog {
    pub fn open(folder: &Path) -> Self {
        // sled panics on some kinds of damage.
        let load = || std::panic::catch_unwind(|| Self::load(folder)).ok().flatten();
        load()
            .or_else(|| {
                fs::remove_dir_all(folder).or_else(|_| fs::remove_file(folder)).ok().and_then(|()| load())
            })
            .unwrap_or_default()
    }

    fn load(folder: &Path) -> Option<Self> {
        let db =
            sled::Config::new().path(folder).cache_capacity(CACHE_BYTES).flush_every_ms(None).open().ok()?;
        let row = |pair: sled::Result<(sled::IVec, sled::IVec)>| {
            let (key, value) = pair.ok()?;
            Some((FileId(key.as_ref().try_into().ok()?), pifold_log::decode(&value)?))
        };
        Some(Self { rows: db.iter().map(row).collect::<Option<_>>()?, saved: Some((folder.to_owned(), db)) })
    }

    pub fn get(&self, file: FileId) -> Option<&Row> {
        self.rows.get(&file)
    }

    pub fn set(&mut self, file: FileId, row: Row) {
        if let Some((_, db)) = &self.saved {
            let _ = db.insert(file.0, pifold_log::encode(&row));
        }
        self.rows.insert(file, row);
    }

    pub fn flush(&self) {
        if let Some((_, db)) = &self.saved {
            let _ = db.flush();
        }
    }

    /// Drops the rows that `keep` rejects. sled's files keep old values, so they are written anew.
    pub fn retain(&mut self, keep: impl Fn(FileId) -> bool) {
        if self.rows.keys().all(|&file| keep(file)) {
            return;
        }
        let rows = std::mem::take(&mut self.rows);
        if let Some((folder, db)) = self.saved.take() {
            drop(db);
            let _ = fs::remove_dir_all(&folder);
            *self = Self::open(&folder);
        }
        rows.into_iter().filter(|(file, _)| keep(*file)).for_each(|(file, row)| self.set(file, row));
        self.flush();
    }
}
