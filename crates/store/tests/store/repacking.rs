//! Small frames become large ones, and nothing else changes.

use pifold_generate::Recipe;

use crate::support::{Scratch, append, assert_holds, faults};

#[test]
fn a_file_that_arrived_line_by_line_ends_as_small_as_one_that_came_whole() {
    let (scratch, other, text) = (Scratch::new(), Scratch::new(), Recipe::new(1).entries(100).text());
    let (mut store, mut whole, path) = (scratch.store(), other.store(), scratch.write("a.jsonl", ""));
    for line in text.split_inclusive('\n') {
        append(&path, line);
        store.take(&path).unwrap();
    }
    whole.take(&path).unwrap();
    assert!(store.is_loose() && store.log_bytes() > whole.log_bytes() * 3 / 2);

    store.repack().unwrap();
    assert!(!store.is_loose());
    assert_eq!((store.log_bytes(), store.root()), (whole.log_bytes(), whole.root()));
    assert_eq!(faults(&scratch.archive()), []);
}

#[test]
fn a_reader_keeps_its_view_while_the_log_is_repacked() {
    let scratch = Scratch::new();
    let (mut store, path) = (scratch.store(), scratch.write("a.jsonl", Recipe::new(1).entries(20).text()));
    store.take(&path).unwrap();
    let reader = scratch.archive();
    store.repack().unwrap();
    assert!(!scratch.path("store/log/open.seg").exists());
    assert_holds(&reader, &path);
}
