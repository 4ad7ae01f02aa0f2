//! The tantivy index: on disk for every session, and in memory for one.

mod backlog;
mod check;
mod disk;
mod document;
mod memory;
mod schema;
mod segment;
mod snapshot;

pub use disk::DiskIndex;
pub(crate) use document::Kind;
pub use document::{Document, FileKey, Origin};
pub use memory::MemoryIndex;
pub(crate) use segment::{Segment, Sieve};
pub use snapshot::Snapshot;
