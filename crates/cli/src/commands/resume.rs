//! `pifold resume`

use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Error, Result, anyhow};
use pifold_daemon::pi_that_has_open;
use pifold_intake::{Here, Restored, file_for_pi};
use pifold_project::Checkouts;
use pifold_settings::Config;
use serde_json::json;

use super::Outcome;
use crate::source::{Source, Stored};
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  pifold resume                             This project's latest session
  pifold resume 'retry storm'               By its name, or a part of that
  pifold resume 019a -- --model sonnet      With options for Pi
  pifold resume 019a --print                Only restore its file, and print the path";

/// Open a session in Pi, even one whose file is gone
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A file, or a stored session's id or name [default: this project's latest]
    session: Option<PathBuf>,
    /// Print the file's path, and do not start Pi
    #[arg(long)]
    print: bool,
    /// Likewise, as JSON
    #[arg(long)]
    json: bool,
    /// Options for Pi
    #[arg(last = true, value_name = "PI_OPTION", conflicts_with_all = ["print", "json"])]
    pi_options: Vec<OsString>,
}

impl Args {
    pub fn run(self, config: &Config) -> Result<Outcome> {
        let Restored { path, was_written } = match self.session.as_deref() {
            // Given any other file, Pi would start a new session in it.
            Some(name) if name.is_file() => {
                Restored { path: Source::open(config, name)?.path.canonicalize()?, was_written: false }
            }
            name => written_back(config, &Stored::find(config, name)?)?,
        };
        if self.json {
            terminal::json(&json!({ "path": path.to_string_lossy(), "restored": was_written }))?;
        } else if self.print {
            writeln!(terminal::verbatim(), "{}", path.display())?;
        } else {
            return Err(become_pi(config, &path, &self.pi_options));
        }
        Ok(Outcome::Success)
    }
}

pub(super) fn written_back(config: &Config, stored: &Stored) -> Result<Restored> {
    let (archive, file) = (&stored.archive, stored.file());
    let here = Here {
        cwd: &std::env::current_dir().unwrap_or_default(),
        checkouts: &Checkouts::new(config.home.as_deref()),
        is_open_in_pi: &|path| pi_that_has_open(&config.store, path).is_some(),
    };
    let restored = file_for_pi(config, archive, file, &here).map_err(Error::msg)?;
    if restored.was_written {
        let path = restored.path.display();
        match archive.other_machine_of(archive.continuation_elsewhere(file).unwrap_or(file)) {
            Some(machine) => terminal::notice(format_args!("its lines from {machine} are now in {path}")),
            None => terminal::notice(format_args!("its file was gone, and is back at {path}")),
        }
    }
    Ok(restored)
}

/// Returns only if Pi cannot be started. Pi itself goes to the session's folder, or asks if that is gone.
pub(super) fn become_pi(config: &Config, path: &Path, options: &[OsString]) -> Error {
    if let Some(pid) = pi_that_has_open(&config.store, path) {
        terminal::notice(format_args!(
            "another Pi (process {pid}) has it open; each will write a branch of its own"
        ));
    }
    let cause = Command::new("pi").arg("--session").arg(path).args(options).exec();
    let why =
        if cause.kind() == ErrorKind::NotFound { "it is not on PATH".to_owned() } else { cause.to_string() };
    anyhow!("cannot start `pi`: {why}. Run it yourself, with --session {}", path.display())
}
