//! Listing a remote that is a folder.
//!
//! `object_store` would fail on one odd name, and hides the drafts that a crash has left.

use std::fs::{self, DirEntry};
use std::io;
use std::path::Path;
use std::time::Duration;

use crate::name::Name;
use crate::remote::Entry;

/// Nobody is still writing a draft of this age.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// Abandoned drafts are removed, since no `forget` would reach them.
pub(crate) fn entries(folder: &Path) -> io::Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.split_once('#').is_some_and(|(name, _)| Name::parse(name).is_some()) {
            if is_abandoned(&entry) {
                let _ = fs::remove_file(entry.path());
            }
        } else if let Ok(metadata) = entry.path().metadata() {
            let name = if metadata.is_file() { name } else { name + "/" };
            entries.push(Entry { name, bytes: metadata.len() });
        }
    }
    Ok(entries)
}

fn is_abandoned(draft: &DirEntry) -> bool {
    let modified = draft.metadata().and_then(|metadata| metadata.modified());
    modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > ABANDONED_AFTER))
}
