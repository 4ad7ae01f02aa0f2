//! What stores on different machines tell each other. `store-format/remote.md` spells out the bytes.
//!
//! They do not swap records, since a scrub gives a file a new id and new hashes in each store. They name a file by
//! its [`SharedId`], and a place in it by its [`Offset`], and no scrub changes either.
//!
//! This module is internal: it may change in any release.

mod enrol;
mod held;
mod notice;
mod share;
mod take;

pub use held::{Held, HeldFile};
pub use notice::{Heeded, Notice, Topic};
pub use share::{Extent, Label, Offset, Project, Share, SharedId, Stretch};
pub use take::Taken;

pub use crate::machine::MachineId;
