//! Scrubbing a text from the store and its caches, with receipts for the decisions that this changes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use pifold_replay::Receipt;
use pifold_scrub::{Fingerprint, Sieve};
use pifold_search::FileKey;
use pifold_session::Session;
use pifold_store::{FileId, SharedStore, Store};
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::error::Error;
use crate::storage::Storage;

/// A text to scrub. The daemon never sees the text itself.
#[derive(Debug, Serialize, Deserialize)]
pub struct Scrub {
    /// What it is known by.
    pub fingerprint: Fingerprint,
    /// The stored files in which the client found it. These get receipts, and any other is scrubbed too.
    pub stored: Vec<FileId>,
    /// Likewise the session files.
    pub files: Vec<PathBuf>,
}

/// Returns when the scrubbed sessions can be searched again.
pub(crate) fn scrub(
    context: &Context,
    Storage { store, index }: &Storage,
    request: &Scrub,
) -> Result<(), Error> {
    let sieve = Sieve::of(store.read(|store| store.fingerprints()).iter().chain([&request.fingerprint]));
    for &file in &request.stored {
        for text in store.read(|store| generations_of(store, file))? {
            keep_receipts(store, &sieve, &text)?;
        }
    }
    let keys = || store.read(|store| Vec::from_iter(store.files().map(|file| FileKey(file.id().0))));
    let before = keys();
    // Reading the whole log would fill the shared pool, which cuts need.
    let pool = rayon::ThreadPoolBuilder::new().build().map_err(Error::refused)?;
    let scrubbed = pool.install(|| store.write(|store| store.scrub(&request.fingerprint)));
    // Files that were replaced are gone from view, even though the rest failed.
    let purged = index.purge();
    scrubbed?;
    purged?;
    for path in &request.files {
        keep_receipts_of_file(store, path)?;
    }

    let mut successors = keys();
    successors.retain(|key| before.binary_search(key).is_err());
    index.keywords.await_files(&successors, |_| {
        if context.activity.is_stopping() {
            return Err(Error::refused(
                "the text is gone from the store, but the daemon was stopped; run this again",
            ));
        }
        Ok(())
    })
}

/// For a scrub of another machine's, which cannot know of the decisions that only this one has.
pub(crate) fn keep_receipts_ahead_of(store: &SharedStore, sieve: &Sieve) -> Result<(), Error> {
    let holders = store.read(|store| store.holders(&|line| sieve.catches(line)))?;
    for file in BTreeSet::from_iter(holders.lines.iter().map(|line| line.file)) {
        for text in store.read(|store| generations_of(store, file))? {
            keep_receipts(store, sieve, &text)?;
        }
    }
    Ok(())
}

/// Pi goes on deciding in a file that still holds a scrubbed text, and the store has those decisions blanked.
pub(crate) fn keep_awaited_receipts(store: &SharedStore) -> Result<(), Error> {
    if !store.read(|store| store.awaits_receipts()) {
        return Ok(());
    }
    let paths: Vec<PathBuf> = store.write(|store| {
        let files = store.take_awaiting_receipts();
        files.into_iter().filter_map(|id| store.file(id)).map(|file| file.path().to_owned()).collect()
    });
    for path in paths {
        keep_receipts_of_file(store, &path)?;
    }
    Ok(())
}

fn generations_of(store: &Store, id: FileId) -> Result<Vec<Vec<u8>>, Error> {
    let Some(file) = store.file(id) else { return Ok(Vec::new()) };
    let mut texts = Vec::new();
    for generation in file.generations() {
        let mut text = Vec::new();
        store.export(file, Some(generation.number), &mut text)?;
        texts.push(text);
    }
    Ok(texts)
}

/// A file that is gone has nothing to show.
fn keep_receipts_of_file(store: &SharedStore, path: &Path) -> Result<(), Error> {
    match std::fs::read(path) {
        Ok(text) => keep_receipts(store, &store.read(|store| store.sieve()), &text),
        Err(_) => Ok(()),
    }
}

fn keep_receipts(store: &SharedStore, sieve: &Sieve, text: &[u8]) -> Result<(), Error> {
    let blanked = sieve.blanked(text);
    if blanked == text {
        return Ok(());
    }
    let (Ok(before), Ok(after)) = (Session::read(text), Session::read(&blanked[..])) else { return Ok(()) };
    let has_receipt = |receipt: Receipt| store.read(|store| store.has_receipt(receipt));
    let receipts = pifold_replay::receipts(&before, &after, &has_receipt);
    Ok(store.write(|store| store.keep_receipts(&receipts))?)
}
