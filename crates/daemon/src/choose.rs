//! What the pickers in Pi ask.

use std::path::PathBuf;

use pifold_index::{Choosing, Spot};
use pifold_intake::{Here, file_for_pi};
use pifold_settings::{Caller, Config};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::error::Error;
use crate::open_files::pi_that_has_open;
use crate::storage::Storage;

/// A step of `/fold recall` or `/fold resume`.
#[derive(Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ChooseRequest {
    /// What would the agent find?
    Hits(Box<HitsRequest>),
    /// What stands around one of those hits?
    Surroundings(Box<SurroundingsRequest>),
    /// Which sessions match?
    Sessions(Choosing),
    /// What was said in this one?
    Preview(Spot),
    /// Where can Pi open it? If its file is gone, write it back.
    Open(OpenRequest),
}

/// A session that the person wants to switch to.
#[derive(Debug, Serialize, Deserialize, TS)]
pub struct OpenRequest {
    /// Which one.
    pub spot: Spot,
    /// Where the person is working. Another machine's session may go on there.
    pub cwd: PathBuf,
}

/// A search that the person makes for the agent.
#[derive(Debug, Serialize, Deserialize, TS)]
pub struct HitsRequest {
    /// The agent's session.
    pub caller: Caller,
    /// As it was typed.
    pub query: String,
    /// As `fold_recall` takes it.
    pub scope: String,
}

/// A hit of that search.
#[derive(Debug, Serialize, Deserialize, TS)]
pub struct SurroundingsRequest {
    /// The agent's session.
    pub caller: Caller,
    /// As `fold_recall` takes it.
    pub pointer: String,
}

pub(crate) fn open(config: &Config, storage: &Storage, request: &OpenRequest) -> Result<PathBuf, Error> {
    let sessions = &storage.index.sessions;
    let id = request.spot.session(sessions)?.file();
    let here = Here {
        cwd: &request.cwd,
        checkouts: sessions.checkouts(),
        is_open_in_pi: &|path| pi_that_has_open(&config.store, path).is_some(),
    };
    storage.store.read(|store| {
        let file = store.file(id).ok_or_else(|| Error::refused("that session has just been forgotten"))?;
        Ok(file_for_pi(config, store, file, &here).map_err(Error::Refused)?.path)
    })
}
