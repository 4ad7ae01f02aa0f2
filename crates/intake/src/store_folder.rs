//! Whether a folder is a store at all, and whether it is the one in use or a copy, such as a backup.

use std::fs;
use std::path::{Path, PathBuf};

use pifold_settings::Config;

/// Refuses a folder that holds other things and no log. A mistaken `--store` must not copy every session into, say, a repository.
pub fn refuse_other_folders(store: &Path) -> Result<(), String> {
    const EXPECTED: [&str; 8] =
        ["log", "derived", "damaged", "machine", "daemon.sock", "daemon.log", "lost+found", ".DS_Store"];
    let names_in =
        |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten().map(|each| each.file_name());
    let has_log = names_in(&store.join("log")).any(|name| name.as_encoded_bytes().ends_with(b".seg"));
    match names_in(store).find(|name| EXPECTED.iter().all(|expected| name != expected)) {
        Some(name) if !has_log => Err(format!(
            "{} is not a store, and holds {}; name a new or empty folder",
            store.display(),
            name.display()
        )),
        _ => Ok(()),
    }
}

/// Whether the daemon may change the store unasked: take sessions in, repack, and apply `keepDeleted`.
pub fn is_in_use(config: &Config) -> bool {
    config.store == config.usual_store() || fs::read(mark_path(config)).is_ok_and(|had| had == mark(config))
}

/// Notes that the store is in use where it stands.
pub fn mark_in_use(config: &Config) {
    if !is_in_use(config) {
        // On a full disk nothing could be taken in anyway, and the next Pi to start tries again.
        let _ = fs::create_dir(config.store.join("derived"));
        let _ = fs::write(mark_path(config), mark(config));
    }
}

fn mark_path(config: &Config) -> PathBuf {
    config.store.join("derived/in-use")
}

/// It names the store's own place, so it does not hold for a copy.
fn mark(config: &Config) -> Vec<u8> {
    let real = config.store.canonicalize().unwrap_or_else(|_| config.store.clone());
    real.into_os_string().into_encoded_bytes()
}
