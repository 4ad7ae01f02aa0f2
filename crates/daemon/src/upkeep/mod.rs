//! Mending the store, erasing sessions from it, and keeping it small.

mod chores;
mod reported;

use pifold_store::{Comeback, FileId};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(crate) use self::chores::run;
pub use self::reported::Reported;
use crate::daemon::Daemon;
use crate::intake::Exclusions;
use crate::{Error, search, semantic};

/// What to do to the store.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    /// Mend it. The answer is a [`Repaired`].
    Repair,
    /// Erase these files from the log and from every cache. The answer is null.
    Forget(Vec<FileId>, Comeback),
}

/// What a repair did, and what it could not do.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Repaired {
    /// The copies of damaged segments, by their names in `damaged/`.
    pub set_aside: Vec<String>,
    /// The session files from which something was taken in again.
    pub taken_from: Vec<String>,
    /// What is still wrong.
    pub findings: Vec<Reported>,
}

pub(crate) fn answer(daemon: &Daemon, request: Request) -> Result<Value, Error> {
    Ok(match request {
        Request::Repair => json!(repair(daemon)?),
        Request::Forget(files, comeback) => json!(forget(daemon, &files, comeback)?),
    })
}

fn repair(daemon: &Daemon) -> Result<Repaired, Error> {
    let exclusions = Exclusions::new(&daemon.settings().exclude, daemon.config.home.as_deref());
    // Reading the whole log would fill the shared pool, which cuts need.
    let pool = rayon::ThreadPoolBuilder::new().build().map_err(Error::refused)?;
    let repaired =
        pool.install(|| pifold_store::repair(|| daemon.store.write(), |path| exclusions.cover(path)))?;
    let has_changed = !(repaired.set_aside.is_empty() && repaired.taken_from.is_empty());
    if has_changed || !search::check(&daemon.config.store).is_empty() {
        search::rebuild(daemon);
    }
    purge_caches(daemon)?;
    Ok(Repaired {
        set_aside: repaired.set_aside,
        taken_from: repaired.taken_from.iter().map(|path| path.to_string_lossy().into_owned()).collect(),
        findings: repaired.findings.iter().map(Reported::from).collect(),
    })
}

fn forget(daemon: &Daemon, files: &[FileId], comeback: Comeback) -> Result<(), Error> {
    let forgotten = daemon.store.write().forget(files, comeback);
    // If the tombstones were written, the files are gone from view, even though the rest failed.
    let purged = purge_caches(daemon);
    forgotten.map_err(Error::from).and(purged)
}

fn purge_caches(daemon: &Daemon) -> Result<(), Error> {
    search::purge(daemon).and(semantic::purge(daemon))
}
