//! One store for several threads.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::Duration;

use parking_lot::{RwLock, RwLockWriteGuard};

use crate::{Error, Repaired, Store};

/// A [`Store`] that many threads read, and one at a time writes. A clone is the same store.
#[derive(Clone)]
pub struct SharedStore {
    store: Arc<RwLock<Store>>,
    waiting_writers: Arc<AtomicUsize>,
    revision: Arc<AtomicU64>,
}

impl From<Store> for SharedStore {
    fn from(store: Store) -> Self {
        Self {
            store: Arc::new(RwLock::new(store)),
            waiting_writers: Arc::default(),
            revision: Arc::default(),
        }
    }
}

impl SharedStore {
    /// Runs `read` once nobody is writing.
    pub fn read<T>(&self, read: impl FnOnce(&Store) -> T) -> T {
        read(&self.store.read())
    }

    /// Likewise, unless a write goes on for longer than `limit`.
    pub fn read_within<T>(&self, limit: Duration, read: impl FnOnce(&Store) -> T) -> Option<T> {
        let store = self.store.try_read_for(limit)?;
        Some(read(&store))
    }

    /// Runs `write` while nobody else has the store. Whoever waits meanwhile gets it before the next write does.
    pub fn write<T>(&self, write: impl FnOnce(&mut Store) -> T) -> T {
        let mut store = self.lock_for_writing();
        let outcome = write(&mut store);
        RwLockWriteGuard::unlock_fair(store);
        outcome
    }

    /// A number that rises as each write begins. What is read after asking for it holds until it changes.
    #[doc(hidden)]
    pub fn revision(&self) -> u64 {
        self.revision.load(Ordering::SeqCst)
    }

    /// [`repair`](crate::repair), a step at a time.
    pub fn repair(&self, is_excluded: impl Fn(&Path) -> bool) -> Result<Repaired, Error> {
        crate::repair(|| self.lock_for_writing(), is_excluded)
    }

    /// [`Store::repack`], while others go on reading. As soon as anyone waits to write, it gives up, and leaves
    /// the store loose.
    pub fn repack(&self) -> Result<(), Error> {
        // This kind of lock keeps writers out, and lets readers in.
        let mut store = self.store.upgradable_read();
        store.with_upgraded(|store| {
            self.revision.fetch_add(1, Ordering::SeqCst);
            store.commit()?;
            store.reload_if_stale()?;
            store.is_stale = true;
            Ok::<_, Error>(())
        })?;
        // Readers are not disturbed, since a segment stays readable after it is removed.
        let repacked = store.archive.repack(&|| self.waiting_writers.load(Ordering::Relaxed) > 0);
        // After a failure too, since this gives back the room that a scratch file took.
        let mut reloaded = store.reopened()?;
        reloaded.recover()?;
        let _freed_outside_the_lock = store.with_upgraded(|store| {
            self.revision.fetch_add(1, Ordering::SeqCst);
            let old = std::mem::replace(&mut store.archive, reloaded);
            store.is_stale = false;
            store.refresh_catalog();
            old
        });
        repacked
    }

    /// Saves the catalog, and keeps every other thread out for the rest of the process.
    pub fn close(&self) {
        let store = self.lock_for_writing();
        store.flush();
        std::mem::forget(store);
    }

    fn lock_for_writing(&self) -> RwLockWriteGuard<'_, Store> {
        self.waiting_writers.fetch_add(1, Ordering::Relaxed);
        let store = self.store.write();
        self.waiting_writers.fetch_sub(1, Ordering::Relaxed);
        self.revision.fetch_add(1, Ordering::SeqCst);
        store
    }
}
