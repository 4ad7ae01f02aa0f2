//! The process that owns a store and answers on a Unix socket, and the client that starts it.
//!
//! It has the socket, the watcher and the sessions that are open in Pi, and decides who works when. The work
//! itself is the libraries'.
//!
//! This crate and its protocol are internal: they may change in any release.

mod activity;
mod background;
mod choose;
mod client;
mod context;
mod daemon;
mod digesting;
mod embedding;
mod error;
mod follow;
mod identity;
mod indexing;
mod listener;
mod live;
mod log_file;
mod open_files;
mod panics;
mod priority;
mod problems;
pub mod protocol;
mod scrub;
mod server;
mod socket;
mod status;
mod storage;
mod sync;
mod typescript;
mod upkeep;
mod watcher;

pub use client::Client;
pub use error::Error;
pub use identity::Identity;
pub use log_file::usual_log;
pub use open_files::pi_that_has_open;
pub use scrub::Scrub;
pub use server::{Options, serve};
pub use status::Status;
pub use sync::{SyncProgress, SyncRequest, SyncStatus};
pub use typescript::typescript;
pub use upkeep::Repaired;
pub use watcher::{IntakeReport, IntakeRequest};
