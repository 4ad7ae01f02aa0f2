//! Keeps one history on all of a person's machines, through a folder or an S3 bucket that can read none of it.
//!
//! A remote is a set of encrypted *packs*, which never change. An [`Exchange`] takes in what they have and the store
//! lacks, sends what the store has and they lack, and replaces those that hold what was forgotten or scrubbed. Each
//! step is worked out from how things stand, so any of them may fail, or be done twice.
//! `store-format/remote.md` specifies the bytes.
//!
//! This crate is internal: it may change in any release.

mod aws;
mod bucket;
mod clean;
mod error;
mod exchange;
mod exclusion;
mod folder;
mod keys;
mod lack;
mod ledger;
mod location;
mod name;
mod pack;
mod packer;
mod parallel;
mod receive;
mod remote;
mod report;
mod round;
mod secrets;
mod send;
mod standing;
mod summary;
mod survey;
mod unlock;
mod vectors;
mod watch;

pub use bucket::Bucket;
pub use error::Error;
pub use exchange::exchange;
pub use keys::Keyring;
pub use location::Location;
pub use remote::{Entry, Listing, Remote};
pub use report::{Report, Skipped};
pub use round::{Exchange, Limits};
pub use secrets::{Passphrase, Secrets};
pub use standing::{Machine, Standing};
pub use vectors::{Embedded, Model, Vectors};
pub use watch::{Phase, Progress, Watch};
