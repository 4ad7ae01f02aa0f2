//! The folders in which sessions are looked for.

use std::path::{Path, PathBuf};

use crate::settings::fields_in;
use crate::{Config, Settings};

/// Real paths, as far as they exist.
pub(super) fn roots(config: &Config, settings: &Settings) -> Vec<PathBuf> {
    let pi_settings = fields_in(&pi_settings_path(config)).unwrap_or_default();
    // A relative `sessionDir` starts at each session's working directory, so only its extension can report it.
    let session_dir = pi_settings.get("sessionDir").and_then(|folder| folder.as_str());
    let named = session_dir.filter(|folder| folder.starts_with(['/', '~'])).into_iter();
    let named = named.chain(settings.roots.iter().map(String::as_str)).map(|folder| config.resolve(folder));
    let all = [config.agent_dir.join("sessions")].into_iter().chain(config.session_dir.clone()).chain(named);
    let mut roots: Vec<_> = all.map(|folder| real(&folder)).collect();
    roots.sort();
    roots.dedup();
    roots
}

/// The files on which [`roots`] depends.
pub(super) fn settings_files(config: &Config) -> [PathBuf; 2] {
    let folder = real(&config.agent_dir);
    [config.settings_path(), pi_settings_path(config)]
        .map(|file| folder.join(file.file_name().unwrap_or_default()))
}

fn pi_settings_path(config: &Config) -> PathBuf {
    config.agent_dir.join("settings.json")
}

/// `path` with the links resolved in that part of it which exists.
pub(super) fn real(path: &Path) -> PathBuf {
    let resolve = |known: &Path| Some(known.canonicalize().ok()?.join(path.strip_prefix(known).ok()?));
    path.ancestors().find_map(resolve).map_or_else(|| path.to_owned(), |real| real.components().collect())
}
