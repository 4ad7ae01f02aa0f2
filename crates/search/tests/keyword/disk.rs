use std::fs;
use std::path::{Path, PathBuf};

use pifold_search::{DiskIndex, FileKey, Filter, Query};

use crate::{documents, entries, transcript};

// No part of these repeats, so compression leaves them as they are.
const ONE: FileKey = FileKey(*b"ABCDEFGHIJKLMNOP");
const OTHER: FileKey = FileKey(*b"ZYXWVUTSRQ!#$%&+");

fn add(index: &mut DiskIndex, file: FileKey, prompt: &str) {
    documents(&entries(&transcript(&[prompt])), file).into_iter().for_each(|each| index.add(each).unwrap());
    index.set_progress(file, prompt.as_bytes(), Vec::new()).unwrap();
}

fn count(index: &DiskIndex, query: &str) -> usize {
    index.snapshot().search(&Query::parse(query).unwrap(), &Filter::default()).unwrap().count()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect()
}

/// A dictionary packs its terms, so a search of its bytes would find none.
fn has_term(folder: &Path, term: &str) -> bool {
    let index = tantivy::Index::open_in_dir(folder).unwrap();
    let text = index.schema().get_field("text").unwrap();
    index.searchable_segments().unwrap().iter().any(|segment| {
        let inverted = tantivy::SegmentReader::open(segment).unwrap().inverted_index(text).unwrap();
        inverted.terms().get(term).unwrap().is_some()
    })
}

#[test]
fn documents_and_progress_last_together_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    let mut index = DiskIndex::create(folder.path()).unwrap();
    add(&mut index, ONE, "first");
    index.commit().unwrap();
    add(&mut index, ONE, "second");
    index.settle().unwrap();

    let index = DiskIndex::open(folder.path()).unwrap();
    assert_eq!((count(&index, "first"), count(&index, "second")), (1, 0));
    assert_eq!(Vec::from_iter(index.snapshot().progress().unwrap()), [(ONE, b"first".to_vec())]);
}

#[test]
fn the_next_progress_replaces_an_unfinished_line() {
    let folder = tempfile::tempdir().unwrap();
    let mut index = DiskIndex::create(folder.path()).unwrap();
    index.set_progress(ONE, b"1", documents(&entries(&transcript(&["unfinished"])), ONE)).unwrap();
    index.commit().unwrap();
    assert_eq!(count(&index, "unfinished"), 1);
    index.set_progress(ONE, b"2", Vec::new()).unwrap();
    index.commit().unwrap();
    assert_eq!(count(&index, "unfinished"), 0);
}

#[test]
fn a_purge_leaves_no_byte_of_a_file_even_one_that_was_removed_before() {
    let folder = tempfile::tempdir().unwrap();
    let has = |bytes: &[u8]| {
        let is_in = |file: &PathBuf| fs::read(file).unwrap().windows(bytes.len()).any(|each| each == bytes);
        files_in(folder.path()).iter().any(is_in)
    };
    let mut index = DiskIndex::create(folder.path()).unwrap();
    for round in 0..12 {
        add(&mut index, ONE, &format!("confidential {round}"));
        (0..4).for_each(|each| add(&mut index, OTHER, &format!("harmless {round} {each}")));
    }
    // One commit makes too few segments for a merge, which would drop the removed file by itself.
    index.commit().unwrap();
    index.remove(ONE).unwrap();
    index.commit().unwrap();
    index.settle().unwrap();
    assert_eq!((has(&ONE.0), has_term(folder.path(), "confidenti")), (true, true));
    index.purge(&[ONE]).unwrap();

    assert!(has(&OTHER.0) && has_term(folder.path(), "harmless"));
    assert!(!has(&ONE.0) && !has_term(folder.path(), "confidenti"));
    assert_eq!(Vec::from_iter(index.snapshot().files().unwrap()), [OTHER]);
    assert_eq!(count(&DiskIndex::open(folder.path()).unwrap(), "harmless"), 48);
}

#[test]
fn damage_to_any_file_is_noticed_on_opening() {
    let folder = tempfile::tempdir().unwrap();
    let mut index = DiskIndex::create(folder.path()).unwrap();
    for prompt in ["first", "second"] {
        add(&mut index, ONE, prompt);
        index.commit().unwrap();
    }
    index.settle().unwrap();
    drop(index);

    let is_lock = |file: &PathBuf| file.extension().is_some_and(|extension| extension == "lock");
    for file in files_in(folder.path()).into_iter().filter(|file| !is_lock(file)) {
        let sound = fs::read(&file).unwrap();
        let mut flipped = sound.clone();
        flipped[0] ^= 0x10;
        for damaged in [&flipped[..], &sound[..sound.len() / 2], &[]] {
            fs::write(&file, damaged).unwrap();
            assert!(DiskIndex::open(folder.path()).is_err(), "{}", file.display());
        }
        fs::remove_file(&file).unwrap();
        assert!(DiskIndex::open(folder.path()).is_err(), "{}", file.display());
        fs::write(&file, sound).unwrap();
        assert_eq!(count(&DiskIndex::open(folder.path()).unwrap(), "first"), 1);
    }
}
