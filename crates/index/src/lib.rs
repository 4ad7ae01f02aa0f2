//! Keeps the stored sessions searchable: the log goes in, and entries come out, by keyword and by meaning.
//!
//! Nothing here starts a thread of work. The caller decides when to index ([`KeywordIndex::next_file`]) and
//! when to embed ([`EmbeddingWorker`]).
//!
//! This crate is internal: it may change in any release.

mod choices;
mod digests;
mod edits;
mod error;
mod find;
mod found;
mod index;
mod kept;
mod keywords;
mod listed;
mod meaning;
mod packed;
mod reader;
mod sessions;
mod spread;
mod superseded;
mod wakeup;
mod withheld;

pub use choices::{Choosing, SessionChoice, SessionList, Spot, Turn};
pub use digests::{Digest, Digests, OnProgress, Stamp, check_digests};
pub use edits::ForeignEdits;
pub use error::Error;
pub use find::Find;
pub use found::{Findings, Found, Located};
pub use index::Index;
pub use keywords::{KeywordIndex, KeywordStatus, Published, Urgency, check_keywords};
pub use listed::Listed;
pub use meaning::{
    Diagnosis, Download, EmbedderChoice, EmbeddingStep, EmbeddingWorker, MeaningIndex, MeaningStatus, Phase,
    Rush, VectorSharing, check_vectors, diagnose,
};
pub use packed::Packed;
pub use sessions::{Holder, Sessions, StoredSession};
pub use wakeup::Wakeup;
pub use withheld::Withheld;
