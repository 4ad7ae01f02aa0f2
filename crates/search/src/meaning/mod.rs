//! Search by meaning: passages, their vectors, and one ranking with the keywords.
//!
//! The caller brings the model. Vectors are kept by their text's hash and know nothing of who may see what: the
//! keyword index decides that, so an entry that it lacks, or that a filter refuses, is never a hit.
//!
//! ```
//! use pifold_search::meaning::{Batch, Cursor, Index, Meaning, Model, Tier, fuse};
//! use pifold_search::{Document, FileKey, Filter, MemoryIndex, Origin, Query};
//!
//! let file = br#"{"type":"session","version":3,"id":"s1","cwd":"/app"}
//! {"type":"message","id":"a","parentId":null,"message":{"role":"user","content":"Remove the backoff loop"}}
//! "#;
//! let session = pifold_session::Session::read(&file[..])?;
//! let entry = &session.entries()[0];
//! let message = entry.message().unwrap();
//! let mut keywords = MemoryIndex::default();
//! keywords.extend(Document::of(entry, message, Origin::default()))?;
//!
//! let folder = tempfile::tempdir()?;
//! let model = Model { name: "toy".into(), fingerprint: "1".into(), dimensions: 2, baseline: 0.0 };
//! let index = std::sync::Arc::new(Index::open_for(folder.path(), model)?);
//! let mut batch = Batch::new(FileKey::default(), Tier::Dialogue, Cursor::default());
//! batch.push(entry.content_hash(), Tier::Dialogue.passages(message));
//! index.add(&batch, &[(index.lacking(&batch)[0], vec![0.6, 0.8])])?;
//!
//! let question = "why no retries?";
//! let meaning = Meaning::new(index, question, &[0.8, 0.6]);
//! let (query, filter) = (Query::parse(question)?, Filter::default());
//! let hit = fuse(keywords.snapshot(), &query, &filter, Some(&meaning))?.next().unwrap()?;
//! assert_eq!((hit.hash, hit.passage), (entry.content_hash(), Some(0..23)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch;
mod candidate;
mod contents;
mod folder;
mod fuse;
mod graph;
mod index;
mod likeness;
mod linking;
mod passage;
mod seal;
mod setting;
mod sharing;
mod space;
mod vectors;

pub use batch::{Batch, Cursor};
pub use fuse::{Ranked, fuse, rank};
pub use index::{Index, Inspection, Model};
pub use likeness::Meaning;
pub use passage::{Passage, Tier};
#[doc(hidden)]
pub use sharing::SharedVectors;
