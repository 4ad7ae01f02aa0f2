//! Takes the files of a folder into a store, with no daemon and no index. The benchmarks time it.
//!
//! Usage: `take FOLDER STORE [--line-by-line]`. With the flag, each file arrives as a live session does, and the
//! log is repacked whenever a session has ended.

use std::error::Error;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use pifold_store::{Staged, Store};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [folder, root, flags @ ..] = &arguments[..] else { return Err("name a folder and a store".into()) };
    let (mut store, live) = (Store::open(root)?, tempfile::tempdir()?);
    for entry in walkdir::WalkDir::new(folder.canonicalize()?).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_none_or(|extension| extension != "jsonl") {
            continue;
        } else if flags.is_empty() {
            while let Staged::Part(_) = store.stage(&path, &|_| true)? {}
        } else {
            let copy = live.path().join(store.files().count().to_string());
            arrive(&mut store, &fs::read(path)?, &copy)?;
        }
    }
    store.commit()?;
    store.flush();
    Ok(())
}

fn arrive(store: &mut Store, bytes: &[u8], path: &Path) -> Result<(), Box<dyn Error>> {
    let mut file = File::create(path)?;
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        file.write_all(line)?;
        store.take(path)?;
    }
    Ok(if store.is_loose() { store.repack() } else { Ok(()) }?)
}
