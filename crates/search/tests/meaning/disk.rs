use std::fs;

use pifold_search::FileKey;
use pifold_search::meaning::{Index, Tier};
use tempfile::tempdir;

use crate::{add, batch, model, open};

const THREE: [(&str, f32); 3] = [("alpha", 0.1), ("beta", 0.9), ("gamma", 0.5)];

fn lines_read(index: &Index, file: u8) -> u64 {
    index.cursor(FileKey([file; 16]), Tier::Dialogue).lines
}

#[test]
fn any_changed_byte_is_a_finding_and_costs_at_most_one_vector() {
    let folder = tempdir().unwrap();
    add(&open(folder.path()), 1, &THREE);
    for name in ["model", "vectors", "passages"] {
        let path = folder.path().join(name);
        for at in 0..fs::read(&path).unwrap().len() {
            let mut bytes = fs::read(&path).unwrap();
            bytes[at] ^= 0x40;
            fs::write(&path, bytes).unwrap();
            assert_eq!(Index::inspect(folder.path()).damaged.len(), 1, "{name} at {at}");

            let index = open(folder.path());
            let again = if lines_read(&index, 1) == 0 { add(&index, 1, &THREE).len() } else { 0 };
            assert_eq!((again, index.vector_count()), (usize::from(name == "vectors"), 3), "{name} at {at}");
            assert!(Index::inspect(folder.path()).damaged.is_empty());
        }
    }
}

#[test]
fn a_write_that_was_cut_short_is_no_finding_and_is_done_again() {
    for name in ["vectors", "passages"] {
        let folder = tempdir().unwrap();
        add(&open(folder.path()), 1, &THREE[..1]);
        add(&open(folder.path()), 1, &THREE[1..]);
        let bytes = fs::read(folder.path().join(name)).unwrap();
        fs::write(folder.path().join(name), &bytes[..bytes.len() - 3]).unwrap();
        assert!(Index::inspect(folder.path()).damaged.is_empty());

        let index = open(folder.path());
        assert_eq!(lines_read(&index, 1), 1);
        add(&index, 1, &THREE[1..]);
        assert_eq!(open(folder.path()).nearest(&[1.0, 0.0], 9), [1, 2, 0]);
    }
}

#[test]
fn vectors_of_another_model_are_never_used() {
    let folder = tempdir().unwrap();
    add(&open(folder.path()), 1, &THREE);
    let index = Index::open_for(folder.path(), model("two")).unwrap();
    assert_eq!((index.vector_count(), lines_read(&index, 1)), (0, 0));
}

#[test]
fn a_batch_that_was_begun_before_a_purge_leaves_no_gap() {
    let folder = tempdir().unwrap();
    let index = open(folder.path());
    add(&index, 1, &THREE);
    let (going_on, repeating) = (batch(&index, 1, &[]), batch(&index, 2, &["alpha"]));
    index.retain(&Default::default()).unwrap();
    index.add(&going_on, &[]).unwrap();
    index.add(&repeating, &[]).unwrap();
    assert_eq!((index.files().len(), open(folder.path()).vector_count()), (0, 0));
}
