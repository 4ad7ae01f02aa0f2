//! `pifold sync`: storing what is new on the disk, the exchange, and waiting until what came can be found.

use pifold_search::FileKey;
use pifold_sync::{Location, Report, Secrets};
use serde::{Deserialize, Serialize};

use super::syncer::{Errand, Syncer};
use crate::context::Context;
use crate::error::Error;
use crate::storage::Storage;
use crate::watcher::{self, IntakeRequest, WatcherHandle};

/// Where to sync, and with what. The daemon may have been started without these variables.
#[derive(Debug, Serialize, Deserialize)]
pub struct SyncRequest {
    /// The remote.
    pub location: Location,
    /// What opens it.
    pub secrets: Secrets,
}

/// How a [`SyncRequest`] is getting on.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum SyncProgress {
    /// So many bytes of session files are still to be stored.
    Storing(u64),
    /// The exchange is under way.
    Exchanging(pifold_sync::Progress),
    /// So many bytes of what came are still to be indexed.
    Indexing(u64),
}

pub(crate) fn answer(
    SyncRequest { location, secrets }: &SyncRequest,
    syncer: &Syncer,
    context: &Context,
    storage: &Storage,
    watcher: &WatcherHandle,
    mut on_progress: impl FnMut(SyncProgress) -> Result<(), Error>,
) -> Result<Report, Error> {
    let mut tell = |progress| match context.activity.is_stopping() {
        true => Err(Error::refused("the daemon was stopped")),
        false => on_progress(progress),
    };
    let keywords = &storage.index.keywords;
    let everything = IntakeRequest { paths: Vec::new(), is_default: true };
    watcher::store(&everything, watcher, || {
        tell(SyncProgress::Storing(keywords.unstored_bytes().unwrap_or(0)))
    })?;

    let errand = Errand { location, secrets, is_asked_for: true };
    let report = syncer
        .sync(context, storage, &errand, &mut |progress| tell(SyncProgress::Exchanging(progress)).is_ok());
    let report = report.map_err(Error::refused)?;

    let of_others = storage.store.read(|store| {
        Vec::from_iter(store.files().filter(|file| !store.is_own(file)).map(|file| FileKey(file.id().0)))
    });
    if !of_others.is_empty() {
        keywords.await_files(&of_others, |left_bytes| tell(SyncProgress::Indexing(left_bytes)))?;
    }
    Ok(report)
}
