//! What an exchange asks of the search by meaning, so that no text is embedded on two machines.

use std::ops::Range;

use bincode::{Decode, Encode};
use pifold_store::exchange::SharedId;
use pifold_store::{FileId, Hash};

/// The vectors of a store. Their bytes mean nothing to this crate.
pub trait Vectors: Sync {
    /// What made those that there are.
    fn model(&self) -> Option<Model>;
    /// Whether vectors of `model` are of use here.
    fn wants(&self, model: &Model) -> bool;
    /// How far `file` is embedded, for each tier.
    fn embedded(&self, file: FileId) -> Vec<Embedded>;
    /// The vectors of the first few of some embedded lines, and the line at which they end.
    fn read(&self, file: FileId, lines: &Embedded) -> Option<(Vec<u8>, u64)>;
    /// Keeps what [`Vectors::read`] gave on another machine for these `lines`, if all before them are embedded.
    fn keep(&self, file: FileId, lines: &Embedded, bytes: &[u8]) -> Result<(), String>;
}

/// Which model made some vectors.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Model {
    /// What the person calls it.
    pub name: String,
    /// The hash of its files.
    pub fingerprint: String,
}

/// Some lines of a file, as one tier of the search reads them.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Embedded {
    /// The tier's number.
    pub tier: u8,
    /// The file's generation.
    pub generation: u32,
    /// Counted from 0.
    pub lines: Range<u64>,
}

/// Which text some vectors were made from.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub(crate) struct Provenance {
    pub model: Model,
    pub file: SharedId,
    pub embedded: Embedded,
    /// The writer's hash chain up to the end of those lines.
    pub head: Hash,
    /// The salts of the scrubs that the writer had applied.
    pub scrubs: Vec<[u8; 16]>,
}
