//! A real `log/` whose process dies at a chosen write.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use pifold_log::{Disk, Folder, Source};

pub struct Mortal {
    folder: Arc<dyn Disk>,
    changes_left: AtomicI64,
}

impl Mortal {
    pub fn at(root: &Path) -> Arc<Self> {
        Arc::new(Self { folder: Folder::at(root), changes_left: AtomicI64::new(i64::MAX) })
    }

    pub fn die_after(&self, changes: i64) {
        self.changes_left.store(changes, Ordering::SeqCst);
    }

    fn change(&self, change: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        if self.changes_left.fetch_sub(1, Ordering::SeqCst) > 0 {
            change()
        } else {
            Err(io::Error::other("it died"))
        }
    }
}

impl Disk for Mortal {
    fn list(&self) -> io::Result<Vec<String>> {
        self.folder.list()
    }

    fn open(&self, name: &str) -> io::Result<Arc<dyn Source>> {
        self.folder.open(name)
    }

    fn write(&self, name: &str, offset: u64, bytes: &[u8]) -> io::Result<()> {
        if self.changes_left.load(Ordering::SeqCst) == 0 {
            self.folder.write(name, offset, &bytes[..bytes.len() / 2])?;
        }
        self.change(|| self.folder.write(name, offset, bytes))
    }

    fn truncate(&self, name: &str, length: u64) -> io::Result<()> {
        self.change(|| self.folder.truncate(name, length))
    }

    fn sync(&self, _: &str) -> io::Result<()> {
        self.change(|| Ok(()))
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        self.change(|| self.folder.rename(from, to))
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        self.change(|| self.folder.remove(name))
    }

    fn sync_folder(&self) -> io::Result<()> {
        self.change(|| Ok(()))
    }

    fn set_aside(&self, _: &str, _: &[u8]) -> io::Result<()> {
        self.change(|| Ok(()))
    }

    fn segment_bytes(&self) -> u64 {
        8 << 10
    }
}
