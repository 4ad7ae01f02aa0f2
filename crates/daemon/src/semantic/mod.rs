//! Search by meaning.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::daemon::{Daemon, Progress};
use crate::protocol::Open;
use crate::{Config, Error};

/// What to do about the search by meaning.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    /// The settings have changed: look at them again. The answer is null.
    Reconsider,
    /// Wait until everything can be found by meaning. The answer is a [`Status`].
    Complete {
        /// Whether the model may be fetched.
        may_download: bool,
    },
}

/// The state of the search by meaning.
#[derive(Debug, Serialize, Deserialize)]
pub struct Status {}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("off")
    }
}

pub(crate) struct State;

impl State {
    pub fn new(_config: &Config) -> Self {
        Self
    }

    /// Has [`run`] look whether the daemon is stopping.
    pub fn wake(&self) {}
}

/// The thread's work, until the daemon stops.
pub(crate) fn run(_daemon: &Daemon) {}

pub(crate) fn meaning_of(_daemon: &Daemon, _text: &str) -> Option<pifold_search::meaning::Meaning> {
    None
}

pub(crate) fn caveat(
    _daemon: &Daemon,
    _files: Option<&foldhash::HashSet<pifold_search::FileKey>>,
) -> Option<String> {
    None
}

pub(crate) fn session_opened(_daemon: &Daemon, _open: &Open) {}

/// The person has run `/fold semantic on` or `off`, and the settings already say so.
pub(crate) fn switched(_daemon: &Daemon, _is_on: bool) {}

pub(crate) fn status(_daemon: &Daemon) -> Status {
    Status {}
}

pub(crate) fn answer(_daemon: &Daemon, _request: Request, _: Progress) -> Result<Value, Error> {
    Ok(Value::Null)
}
