//! The thread that notices changes to session files, and has them taken into the store.

mod inbox;
mod job;
mod queues;
mod watch;
mod worker;

pub use job::{IntakeReport, IntakeRequest};
pub(crate) use job::{store, take_in};
pub(crate) use queues::{WatcherHandle, WatcherQueues};
pub(crate) use worker::run;
