//! Mending the store, and erasing sessions from it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Error;
use crate::daemon::{Daemon, Progress};

/// What to do to the store.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {}

pub(crate) fn answer(_daemon: &Daemon, request: Request, _: Progress) -> Result<Value, Error> {
    match request {}
}
