//! Tells which sessions are of one project, wherever its checkouts have been.
//!
//! [`Checkouts`] asks the disk and git what a folder is part of, [`note_projects`] records the answer in the log while
//! there is one, and [`Projects`] groups the stored sessions by what was recorded.
//!
//! This crate is internal: it may change in any release.

mod checkouts;
mod counterpart;
mod git;
mod grouping;
mod keys;
mod projects;
mod record;

pub use checkouts::Checkouts;
pub use projects::{Project, ProjectReader, Projects};
pub use record::note_projects;
