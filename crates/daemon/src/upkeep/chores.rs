//! What the daemon does to the store without being asked.

use std::time::Duration;

use pifold_store::{Comeback, State, StoredFile};

use crate::daemon::Daemon;
use crate::server::inode;
use crate::{Error, tenure};

const TICK: Duration = Duration::from_secs(2);
/// A chore that failed, as on a full disk, is costly and will not succeed at once.
const RETRY_AFTER: Duration = Duration::from_secs(30);
const REPACK_AFTER_IDLE: Duration = Duration::from_secs(20);

/// The thread's work, until the daemon stops.
pub(crate) fn run(daemon: &Daemon) {
    let (own_folder, mut pause) = (inode(&daemon.config.store), TICK);
    loop {
        let is_last = daemon.activity.stops_within(pause);
        // A repack would write a store that the person has deleted back to the disk.
        if inode(&daemon.config.store) != own_folder {
            return;
        }
        let may_repack = is_last || daemon.activity.idle_for() >= REPACK_AFTER_IDLE;
        let done = daemon.problems.note("upkeep", chores(daemon, may_repack));
        if is_last {
            return;
        }
        pause = done.map_or(RETRY_AFTER, |()| TICK);
    }
}

fn chores(daemon: &Daemon, may_repack: bool) -> Result<(), Error> {
    if !tenure::is_in_use(&daemon.config) {
        return Ok(());
    }
    let keeps_deleted = daemon.settings().keep_deleted;
    let store = daemon.store.read();
    let unwanted = store.files().filter(|file| !keeps_deleted && file.state() == State::Deleted);
    let unwanted: Vec<_> = unwanted.map(StoredFile::id).collect();
    let (is_forgetting, is_loose) = (store.is_forgetting(), may_repack && store.is_loose());
    drop(store);

    if is_forgetting || !unwanted.is_empty() {
        super::forget(daemon, &unwanted, Comeback::Allowed)?;
    } else if is_loose {
        daemon.store.write().repack()?;
    }
    Ok(())
}
