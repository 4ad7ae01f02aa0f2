//! Syncing with other machines: when a person asks, and by itself.

mod request;
mod schedule;
mod syncer;

pub(crate) use request::answer;
pub use request::{SyncProgress, SyncRequest};
pub(crate) use schedule::run;
pub use syncer::SyncStatus;
pub(crate) use syncer::Syncer;
