//! Keeps session files in the log: taking them in, and giving their exact bytes back.
//!
//! [`Archive`] reads, and needs nothing but `log/`. [`Store`] writes, and there is one at a time.
//! [`SharedStore`] is that one, for several threads.
//!
//! ```
//! use pifold_store::{Archive, Store};
//!
//! let folder = tempfile::tempdir()?;
//! let (path, text) = (folder.path().join("a.jsonl"), pifold_generate::Recipe::new(1).text());
//! std::fs::write(&path, &text)?;
//! Store::open(&folder.path().join("store"))?.take(&path)?;
//!
//! let archive = Archive::open(&folder.path().join("store"))?;
//! let mut exported = Vec::new();
//! archive.export(archive.files().next().unwrap(), None, &mut exported)?;
//! assert_eq!(exported, text.as_bytes());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod about;
mod archive;
mod catalog;
mod chain;
mod compare;
mod content;
mod continuation;
mod copies;
mod error;
#[doc(hidden)]
#[allow(missing_docs, reason = "`store-format/remote.md` describes each field")]
pub mod exchange;
mod fact;
mod finding;
mod forget;
mod headless;
mod holders;
mod intake;
mod lock;
mod machine;
mod manifest;
mod project;
mod receipts;
mod record;
mod refill;
mod repack;
mod repair;
mod reported;
mod rewrite;
mod scrub;
mod shared;
mod source;
mod store;
mod successor;
mod verify;

pub use about::About;
pub use archive::Archive;
pub use catalog::CatalogCopy;
pub use content::Piece;
pub use error::Error;
pub use finding::{Difference, Finding, Subject};
/// The first release's name for [`Reimport`].
pub use forget::Reimport as Comeback;
pub use forget::Reimport;
pub use holders::{HeldLine, Holders};
pub use intake::Staged;
pub use lock::FolderLock;
pub use manifest::{Generation, StoredFile};
pub use pifold_log::{Damage, FORMAT_VERSION, Fault, Hash};
pub use project::ProjectFact;
pub use record::{FileId, Mark, State};
pub use repair::{Repaired, repair};
pub use reported::Reported;
pub use shared::SharedStore;
pub use source::{Stat, header_at, starts_in_mid_session};
pub use store::Store;
