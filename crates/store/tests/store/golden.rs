//! The store that `store-format/` holds, which every later version must open.

use std::fs;
use std::path::{Path, PathBuf};

use pifold_store::{Archive, Error, Hash, State, Store};
use serde_json::{Value, json};

use crate::support::{Scratch, exported, image_of};

fn golden() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../store-format/golden/v1")
}

fn described(archive: &Archive) -> Value {
    let files = archive.files().map(|file| {
        let text = |number| String::from_utf8(exported(archive, file, Some(number))).unwrap();
        json!({
            "file": file.id().to_string(),
            "session": file.session(),
            "path": file.path(),
            "deleted": file.state() == State::Deleted,
            "generations": Vec::from_iter(file.generations().map(|generation| text(generation.number))),
        })
    });
    json!({ "root": archive.root().to_string(), "files": Vec::from_iter(files) })
}

#[test]
fn the_golden_store_opens_whole() {
    let archive = Archive::open(&golden()).unwrap();
    let expected: Value = serde_json::from_slice(&fs::read(golden().join("expected.json")).unwrap()).unwrap();
    assert_eq!(described(&archive), expected);
    assert_eq!(archive.verify(&|_| {}).unwrap(), []);
}

#[test]
fn a_newer_store_is_refused_untouched() {
    let scratch = Scratch::new();
    let mut image = image_of(&golden().join("log"));
    let open = image.get_mut("open.seg").unwrap();
    open[8] = 2;
    let check = Hash::of(&open[..12]).short::<4>();
    open[12..16].copy_from_slice(&check);
    image.insert("next.tmp".to_owned(), b"recovery would remove this".to_vec());
    fs::create_dir_all(scratch.path("store/log")).unwrap();
    image.iter().for_each(|(name, bytes)| drop(scratch.write(&format!("store/log/{name}"), bytes)));

    let Err(error @ Error::Log(_)) = Store::open(&scratch.path("store")) else { panic!("it was opened") };
    assert!(error.to_string().contains("format version 2") && error.to_string().contains("upgrade pifold"));
    assert_eq!(image_of(&scratch.path("store/log")), image);
    assert_eq!(fs::read_dir(scratch.path("store")).unwrap().count(), 1);
}
