//! Opening an index only if its files are sound.

use std::path::Path;

use tantivy::index::SegmentComponent;
use tantivy::{Index, SegmentReader};

use super::schema::{FIELDS, tokenizers};
use crate::Error;

/// tantivy trusts its files, and may panic or answer wrongly if they are damaged, so every checksum is checked.
pub(super) fn open_sound(folder: &Path) -> Result<Index, Error> {
    let damaged = |what: String| Err(Error::Damaged(what));
    let mut index = Index::open_in_dir(folder)?;
    index.set_tokenizers(tokenizers());
    if index.schema() != FIELDS.schema {
        return damaged("it is of another version".to_owned());
    }
    let managed = index.directory().list_managed_files();
    for segment in index.searchable_segments()? {
        let deletions = segment.meta().has_deletes().then_some(SegmentComponent::Delete);
        let components = [
            SegmentComponent::Postings,
            SegmentComponent::Positions,
            SegmentComponent::FastFields,
            SegmentComponent::FieldNorms,
            SegmentComponent::Terms,
            SegmentComponent::Store,
        ];
        for file in components.into_iter().chain(deletions).map(|each| segment.meta().relative_path(each)) {
            // A file that tantivy does not know of would outlive a purge.
            if !managed.contains(&file) || !index.directory().validate_checksum(&file).unwrap_or(false) {
                return damaged(format!("{} is missing or has changed", file.display()));
            }
        }
        let reader = SegmentReader::open(&segment)?;
        if reader.get_fieldnorms_reader(FIELDS.text)?.num_docs() != reader.max_doc() {
            return damaged("meta.json has a wrong count".to_owned());
        }
    }
    Ok(index)
}
