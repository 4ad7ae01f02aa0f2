//! Which sessions `keepDeleted: false` may erase. A file that is missing may only be away, and erasing is for good.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use pifold_settings::{Config, Memo, Settings};
use pifold_store::{FileId, SharedStore, State};
use serde::{Deserialize, Serialize};

use crate::deletions::is_gone;
use crate::roots::roots;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Absence {
    /// Its folder is there, and it was first missed at this time.
    Since(SystemTime),
    /// Its folder was missing too. This lasts until the file is back, since Pi makes such a folder anew.
    Offline,
}

/// A file that the store has as deleted.
struct Missing {
    id: FileId,
    path: PathBuf,
    /// Whether another session is at its path now.
    is_replaced: bool,
}

/// The files that have been gone from their folders for `eraseAfterSecs`, as of `now`. Call it every few seconds:
/// the wait starts with the first call that misses a file, and goes on across restarts.
pub fn overdue(
    config: &Config,
    settings: &Settings,
    store: &SharedStore,
    now: SystemTime,
) -> Result<Vec<FileId>, String> {
    let memo = Memo::<BTreeMap<String, Absence>>::named("absences.json", &config.store);
    let (earlier, mut absences, mut overdue) = (memo.load(), BTreeMap::new(), Vec::new());
    let missing = if settings.keep_deleted { Vec::new() } else { missing_files(store) };
    let roots = if missing.is_empty() { Vec::new() } else { roots(config, settings) };
    for Missing { id, path, is_replaced } in missing {
        // It is back, though it may be excluded by now, or not yet read.
        if !is_replaced && !is_gone(&path) {
            continue;
        }
        let absence = if is_offline(&path, &roots) {
            Absence::Offline
        } else {
            earlier.get(&id.to_string()).copied().unwrap_or(Absence::Since(now))
        };
        if let Absence::Since(since) = absence
            && now.duration_since(since).is_ok_and(|waited| waited >= settings.erase_after)
        {
            overdue.push(id);
        }
        absences.insert(id.to_string(), absence);
    }
    memo.save(&absences)?;
    Ok(overdue)
}

fn missing_files(store: &SharedStore) -> Vec<Missing> {
    store.read(|store| {
        let deleted = store.files().filter(|file| file.state() == State::Deleted && store.is_own(file));
        let missing = deleted.map(|file| Missing {
            id: file.id(),
            path: file.path().to_owned(),
            is_replaced: store.present_at(file.path()).is_some(),
        });
        missing.collect()
    })
}

/// A drive that is not mounted leaves no folder, or an empty one where it was mounted.
fn is_offline(file: &Path, roots: &[PathBuf]) -> bool {
    let Some(folder) = file.parent() else { return true };
    match folder.read_dir() {
        Ok(mut names) => roots.iter().any(|root| root == folder) && names.next().is_none(),
        Err(_) => !folder.is_dir(),
    }
}
