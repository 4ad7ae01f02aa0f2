//! An index that lives as long as its value does.

use tantivy::directory::RamDirectory;

use super::{Document, Snapshot, schema};
use crate::Error;

/// Sizes a segment's first table of terms. It is no limit.
const SEGMENT_BUDGET_BYTES: usize = 4 << 20;

/// An index in memory, which only grows.
#[derive(Clone, Default)]
pub struct MemoryIndex(Snapshot);

impl MemoryIndex {
    /// Adds documents, which are searchable at once.
    pub fn extend(&mut self, documents: impl IntoIterator<Item = Document>) -> Result<(), Error> {
        let mut documents = documents.into_iter().peekable();
        if documents.peek().is_some() {
            let mut writer = schema::builder()
                .single_segment_index_writer(RamDirectory::create(), SEGMENT_BUDGET_BYTES)?;
            documents.try_for_each(|document| writer.add_document(document.fields))?;
            self.0 = self.0.with(&Snapshot::default().reloaded(&writer.finalize()?)?);
        }
        Ok(())
    }

    /// Everything added so far.
    pub fn snapshot(&self) -> &Snapshot {
        &self.0
    }
}
