//! The environment, read once.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf, absolute};

use anyhow::{Context, Result};
use pifold_settings::Config;
use pifold_sync::Secrets;
use rustix::process::{Resource, getrlimit, setrlimit};

/// Where things are. `store` is what `--store` or `PIFOLD_STORE` said.
pub fn config(store: Option<PathBuf>) -> Result<Config> {
    let home = env::home_dir();
    // As in Pi, a variable may start with `~`.
    let expand = |path: &Path| match (path.strip_prefix("~"), &home) {
        (Ok(rest), Some(home)) => absolute(home.join(rest)),
        _ => absolute(path),
    };
    let folder_in = |name| variable(name).map(|path| expand(path.as_ref())).transpose();
    let agent_dir = match folder_in("PI_CODING_AGENT_DIR")? {
        Some(folder) => folder,
        None => home.as_ref().context("there is no home folder; set PI_CODING_AGENT_DIR")?.join(".pi/agent"),
    };
    let program = env::current_exe().context("cannot find pifold's own file")?;
    Ok(Config {
        store: match store {
            Some(store) => expand(&store)?,
            None => agent_dir.join("pifold"),
        },
        session_dir: folder_in("PI_CODING_AGENT_SESSION_DIR")?,
        is_offline: variable("PI_OFFLINE").is_some_and(|value| value != "0" && value != "false"),
        agent_dir,
        program,
        home,
    })
}

/// What a sync needs of the environment.
pub fn secrets(key_file: Option<PathBuf>) -> Secrets {
    let as_text =
        |(name, value): (OsString, OsString)| Some((name.into_string().ok()?, value.into_string().ok()?));
    Secrets::new(env::vars_os().filter_map(as_text), key_file)
}

/// Unless it is unset or empty.
pub fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

/// The log keeps each segment open, and macOS starts a process with room for 256 files.
pub fn allow_many_open_files() {
    /// As many as macOS grants for the asking.
    const WANTED: u64 = 10_240;
    let mut limit = getrlimit(Resource::Nofile);
    limit.current = limit.current.map(|now| now.max(WANTED.min(limit.maximum.unwrap_or(WANTED))));
    let _ = setrlimit(Resource::Nofile, limit);
}
