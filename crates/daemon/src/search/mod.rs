//! The keyword index of every session: keeping it up with the store, and finding entries in it.

mod batch;
mod bookmark;
mod check;
mod credentials;
mod edits;
mod find;
mod found;
mod indexer;
mod lag;
mod place;
mod project;
mod scan;
mod state;
mod writer;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use self::check::check;
pub(crate) use self::edits::ForeignEdits;
pub use self::find::Find;
pub use self::found::{Findings, Found, Located};
pub(crate) use self::indexer::run;
pub use self::lag::Status;
pub(crate) use self::lag::{await_files, await_small_lag, progress, status, work_left_bytes};
pub(crate) use self::place::Place;
pub(crate) use self::project::Projects;
pub(crate) use self::scan::scan;
pub(crate) use self::state::{Published, State, Urgency, healing, published, purge, rebuild};
use crate::Error;
use crate::daemon::{Daemon, Progress};

/// What to find.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    /// The entries that match. The answer is a [`Findings`].
    Find(Find),
    /// The entry whose content hash starts with these digits. The answer is a [`Located`].
    Locate(String),
}

pub(crate) fn answer(daemon: &Daemon, request: Request, progress: Progress) -> Result<Value, Error> {
    healing(daemon, || match &request {
        Request::Find(find) => Ok(json!(find.run(daemon, progress)?)),
        Request::Locate(digits) => Ok(json!(Located::of(daemon, &digits.parse().map_err(Error::Refused)?)?)),
    })
}
