//! The work that nobody waits for: opening the store, and then a thread each to take sessions in, to index, to
//! embed, to keep the digests, to sync and to do the chores.

use std::thread;
use std::time::{Duration, Instant};

use crate::context::Context;
use crate::storage::{LazyStorage, Storage};
use crate::sync::{self, Syncer};
use crate::watcher::{self, WatcherHandle, WatcherQueues};
use crate::{digesting, embedding, indexing, panics, upkeep};

/// The wait after the store has failed to open, which then doubles each time.
const FIRST_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// How soon the threads start if a request opens the store meanwhile.
const LOOK_EVERY: Duration = Duration::from_millis(200);

/// Runs until the daemon stops. `has_same_store` says whether the store's folder is still the one that was opened.
pub(crate) fn run(
    context: &Context,
    storage: &LazyStorage,
    watcher: &WatcherHandle,
    queues: WatcherQueues,
    syncer: &Syncer,
    has_same_store: &(dyn Fn() -> bool + Sync),
) {
    let Some(storage) = keep_trying(context, storage) else { return };
    if !has_same_store() {
        return context.activity.stop("its store was deleted or replaced");
    }
    thread::scope(|scope| {
        scope.spawn(|| work(context, "taking sessions in", || watcher::run(context, storage, queues)));
        scope.spawn(|| work(context, "indexing", || indexing::run(context, &storage.index.keywords)));
        scope
            .spawn(|| work(context, "search by meaning", || embedding::run(context, &storage.index.meaning)));
        scope.spawn(|| work(context, "digests", || digesting::run(context, &storage.index)));
        scope.spawn(|| work(context, "repacking", || upkeep::run(context, storage, has_same_store)));
        scope.spawn(|| work(context, "syncing", || sync::run(context, storage, syncer, has_same_store)));
        context.activity.wait_for_stop();
        watcher.wake();
        storage.index.keywords.wakeup().wake();
        storage.index.meaning.wakeup().wake();
    });
    // A repack would write a store that the person has deleted back to the disk.
    if has_same_store() {
        work(context, "repacking", || upkeep::before_leaving(context, storage));
    }
}

/// The store, unless the daemon stops before it opens.
fn keep_trying<'a>(context: &Context, storage: &'a LazyStorage) -> Option<&'a Storage> {
    let mut wait = FIRST_WAIT;
    loop {
        match panics::contain(|| storage.open(context)) {
            Some(Ok(storage)) => return Some(storage),
            Some(Err(error)) if error.is_busy() => context.activity.stop("another daemon has the store"),
            Some(Err(_)) => {}
            None => context.problems.set("the store", stopped_on_bug("opening the store")),
        }
        let next_try = Instant::now() + wait;
        while Instant::now() < next_try && storage.if_open().is_none() {
            if context.activity.stops_within(LOOK_EVERY) {
                return storage.if_open();
            }
        }
        wait = LONGEST_WAIT.min(wait * 2);
    }
}

/// If `run` panics, cuts are still answered.
fn work(context: &Context, part: &'static str, run: impl FnOnce()) {
    if panics::contain(run).is_none() {
        context.problems.set(part, stopped_on_bug(part));
    }
}

fn stopped_on_bug(part: &str) -> String {
    format!(
        "{part} has stopped on a bug in pifold; `pifold stop` restarts it, and `pifold doctor` names the log"
    )
}
