//! Search by meaning: one thread embeds the log in the background, and queries are embedded beside it.
//!
//! Each has a `pifold-embed` of its own, so a query never waits behind a batch, nor runs at its low priority.

mod batch;
mod check;
mod choice;
mod diagnosis;
mod embedder;
mod engine;
mod failure;
mod index;
mod language;
mod plan;
mod progress;
mod query;
mod sharing;
mod slot;
mod status;
mod vectors;
mod worker;

pub use check::check_vectors;
pub use choice::EmbedderChoice;
pub use diagnosis::{Diagnosis, diagnose};
pub use index::{MeaningIndex, Rush};
pub use sharing::VectorSharing;
pub use status::{Download, MeaningStatus, Phase};
pub use worker::{EmbeddingStep, EmbeddingWorker};
