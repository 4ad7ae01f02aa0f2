//! What the daemon is told of its surroundings. It reads no environment variable itself.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// Where things are. Every path is absolute.
#[derive(Clone, Debug)]
pub struct Config {
    /// Pi's agent folder.
    pub agent_dir: PathBuf,
    /// The store's folder.
    pub store: PathBuf,
    /// What `~` stands for in a setting.
    pub home: Option<PathBuf>,
    /// The folder that `PI_CODING_AGENT_SESSION_DIR` names.
    pub session_dir: Option<PathBuf>,
    /// The `pifold` program.
    pub program: PathBuf,
    /// Which build of it is running.
    pub build: Build,
    /// Whether `PI_OFFLINE` is set.
    pub is_offline: bool,
    /// How long the daemon stays with nothing to do.
    pub idle: Duration,
}

/// Orders two programs by age: by version, and within one by when the file was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Build {
    version: [u32; 3],
    written: SystemTime,
}

impl Config {
    /// The file of pifold's settings.
    pub fn settings_path(&self) -> PathBuf {
        self.agent_dir.join("pifold.json")
    }

    /// Where the store is, unless the person says otherwise.
    pub fn usual_store(&self) -> PathBuf {
        self.agent_dir.join("pifold")
    }

    /// A path from a setting. A relative one starts at the agent folder.
    pub fn resolve(&self, setting: &str) -> PathBuf {
        match (Path::new(setting).strip_prefix("~"), &self.home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => self.agent_dir.join(setting),
        }
    }
}

impl Build {
    /// The build of this process, whose file is `program`.
    pub fn of(program: &Path) -> std::io::Result<Self> {
        let version = [
            env!("CARGO_PKG_VERSION_MAJOR"),
            env!("CARGO_PKG_VERSION_MINOR"),
            env!("CARGO_PKG_VERSION_PATCH"),
        ];
        let version = version.map(|part| part.parse().expect("cargo checks the version"));
        Ok(Self { version, written: program.metadata()?.modified()? })
    }
}
