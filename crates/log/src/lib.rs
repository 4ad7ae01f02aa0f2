//! Bytes by hash, in zstd frames: append-only and crash-safe. `store-format/` specifies the files.
//!
//! A frame holds *objects*, which are found by their hash, and *notes*, which mean nothing to this crate and
//! are all handed over when the log is opened.
//!
//! ```
//! use pifold_log::{Draft, Folder, Hash, Log};
//!
//! let folder = tempfile::tempdir()?;
//! let mut log = Log::open(Folder::at(folder.path()), &mut |_, _| true)?;
//! let mut draft = Draft::default();
//! draft.put(Hash::of(b"a line\n"), b"a line\n");
//! log.append(draft)?;
//! log.settle()?;
//! assert_eq!(&*log.get(Hash::of(b"a line\n"))?, b"a line\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod append;
mod cache;
mod check;
mod disk;
mod draft;
mod error;
mod frame;
mod hash;
mod log;
mod object;
mod recover;
mod rewrite;
mod segment;

pub use disk::{Disk, Folder, Source};
pub use draft::Draft;
pub use error::{Damage, Error, Fault};
pub use frame::{Index, OBJECT_LIMIT_BYTES, decode, encode};
pub use hash::Hash;
pub use log::{FrameId, Log, NoteId};
pub use object::Object;
pub use rewrite::Rewrite;
pub use segment::{FORMAT_VERSION, Segment};
