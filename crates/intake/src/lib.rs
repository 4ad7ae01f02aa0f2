//! Finds session files, and takes them into the store.
//!
//! [`roots`] names the folders, a [`Listing`] has the files in them, and a [`Sweep`] stores what is new in those,
//! a step at a time, so that the caller decides what else happens in between.
//!
//! This crate is internal: it may change in any release.

mod absences;
mod bring;
mod deletions;
mod listing;
mod refusals;
mod restore;
mod roots;
pub mod store_folder;
mod sweep;
mod trouble;

pub use absences::overdue;
pub use bring::{Here, file_for_pi};
pub use deletions::{is_gone, note_deletions, present_paths};
pub use listing::{Listing, has_session_ending};
pub use refusals::Refusals;
pub use restore::{Restored, holds, restore};
pub use roots::{roots, settings_files};
pub use sweep::{Sweep, Swept};
