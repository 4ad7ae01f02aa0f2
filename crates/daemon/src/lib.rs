//! The process that owns a store and answers on a Unix socket, and the client that starts it.
//!
//! The protocol is private to pifold: the extension and the command line come from the same build as the
//! daemon that they talk to.

mod activity;
pub mod advise;
mod client;
pub mod compact;
mod config;
mod daemon;
mod error;
pub mod intake;
mod live;
mod priority;
mod problems;
pub mod protocol;
pub mod recall;
pub mod search;
pub mod semantic;
mod server;
pub mod settings;
mod socket;
pub mod status;
mod tenure;
pub mod upkeep;

pub use client::Client;
pub use config::{Build, Config};
pub use error::Error;
pub use server::serve;
pub use settings::Settings;
