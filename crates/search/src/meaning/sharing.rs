//! Vectors on their way to another index of the same model. This is internal: it may change in any release.

use std::collections::BTreeMap;

use bincode::{Decode, Encode};

use super::space::TextKey;
use super::vectors::Vectors;
use super::{Batch, Index};

/// Each by the key of its text, and packed as in an index.
#[derive(Default, Encode, Decode)]
pub struct SharedVectors(BTreeMap<[u8; 8], Vec<u8>>);

impl SharedVectors {
    /// Adds those that `index` has for the texts of `batch`.
    pub fn gather(&mut self, index: &Index, batch: &Batch) {
        let space = &index.state.read().space;
        for key in batch.record.keys() {
            if let Some(row) = space.row_of(key) {
                self.0.insert(key.0, space.vectors.packed(row).to_vec());
            }
        }
    }

    /// That of `text`, if there is one with so many `dimensions`.
    pub fn get(&self, text: &str, dimensions: usize) -> Option<Vec<f32>> {
        Vectors::restore(self.0.get(&TextKey::of(text).0)?).filter(|vector| vector.len() == dimensions)
    }
}
