//! Comparing the index with the log, with no daemon and no write.

use std::collections::BTreeSet;
use std::path::Path;

use pifold_search::{DiskIndex, Error, FileKey, Snapshot};
use pifold_store::{Archive, FileId, StoredFile};

use super::batch::{Batch, Extent};
use super::bookmark::Bookmark;
use super::state::folder_in;
use super::writer::bookmarks_in;

/// What is wrong with the keyword index of the store at `root`, a sentence each. To lag the log is no fault.
pub fn check(root: &Path) -> Vec<String> {
    if !folder_in(root).exists() {
        return Vec::new();
    }
    // A daemon may merge files away between our listing and our reading them.
    let attempt = || std::panic::catch_unwind(|| compare(root).ok()).ok().flatten();
    attempt().or_else(attempt).unwrap_or_else(|| vec!["derived/keywords is damaged".to_owned()])
}

fn compare(root: &Path) -> Result<Vec<String>, Error> {
    let index = DiskIndex::open(&folder_in(root))?;
    let (snapshot, bookmarks) = (index.snapshot(), bookmarks_in(&index)?);
    // Opened second, so that it is never the older of the two. If it cannot be, verifying the log says why.
    let Ok(archive) = Archive::open(root) else { return Ok(Vec::new()) };
    let mut findings = Vec::new();
    for id in snapshot.files()?.into_iter().map(|key| FileId(key.0)) {
        match (archive.file(id), bookmarks.get(&id)) {
            (None, _) => findings.push(format!("derived/keywords has the file {id}, which the log does not")),
            (Some(file), Some(bookmark)) if !agrees(&archive, file, &snapshot, bookmark)? => {
                findings
                    .push(format!("derived/keywords disagrees with the log about {}", file.path().display()));
            }
            _ => {}
        }
    }
    Ok(findings)
}

/// Whether the index has exactly the entries that the log has before `bookmark`.
fn agrees(
    archive: &Archive,
    file: &StoredFile,
    snapshot: &Snapshot,
    bookmark: &Bookmark,
) -> Result<bool, Error> {
    let extent = Extent::of(file.latest());
    if bookmark.generation != extent.generation {
        return Ok(bookmark.generation < extent.generation);
    }
    let (mut reread, mut expected) = (Bookmark::default(), BTreeSet::new());
    loop {
        let mut batch = Batch::read(archive, file, reread.mark.pieces);
        batch.is_last |= batch.pieces.last().is_none_or(|piece| piece.number + 1 >= bookmark.mark.pieces);
        batch.pieces.retain(|piece| piece.number < bookmark.mark.pieces);
        let messages = reread.pass(file.id(), &batch).filter(|passed| passed.entry.message().is_some());
        expected.extend(messages.map(|passed| (passed.entry.content_hash(), passed.origin)));
        if batch.is_last {
            break;
        }
    }
    let indexed = snapshot.documents(FileKey(file.id().0))?.into_iter();
    let whole: BTreeSet<_> = indexed.filter(|(_, origin)| origin.offset < bookmark.mark.bytes).collect();
    Ok(reread.mark == bookmark.mark && whole == expected)
}
