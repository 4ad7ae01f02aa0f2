//! Finding entries in all sessions.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::daemon::{Daemon, Progress};
use crate::{Config, Error};

/// What to find.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    /// The entry whose content hash starts with these digits. The answer is a [`Located`].
    Locate(String),
}

/// An entry, and where it is.
#[derive(Debug, Serialize, Deserialize)]
pub struct Located {
    /// Its session's file.
    pub path: String,
    /// Its line there, from 1.
    pub line: u64,
    /// The text of that line.
    pub text: String,
}

/// The state of the keyword index.
#[derive(Debug, Serialize, Deserialize)]
pub struct Status {}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("none")
    }
}

pub(crate) struct State;

impl State {
    pub fn new(_config: &Config) -> Self {
        Self
    }
}

pub(crate) fn status(_daemon: &Daemon) -> Status {
    Status {}
}

pub(crate) fn answer(_daemon: &Daemon, _request: Request, _: Progress) -> Result<Value, Error> {
    Err(Error::refused("there is no index"))
}
