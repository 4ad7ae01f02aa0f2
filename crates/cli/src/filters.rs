//! The options that narrow a command to a project, or to a stretch of time.

use std::io;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use pifold_session::unix_secs;

use crate::moment;

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct Filters {
    /// Only this project: a folder in it, or its name
    #[arg(long, value_name = "FOLDER")]
    project: Option<PathBuf>,
    /// Only from this time on: 2026-01-05, 2026-01-05T14:00, or how long ago, such as 3d or 2w
    #[arg(long, value_name = "WHEN", value_parser = moment::start)]
    since: Option<i64>,
    /// Only up to this time. A day counts to its end
    #[arg(long, value_name = "WHEN", value_parser = moment::end)]
    until: Option<i64>,
}

/// The filters, as the daemon takes them.
#[derive(Clone, Default, PartialEq)]
pub struct Scope {
    /// A real path, or a name.
    pub project: Option<PathBuf>,
    pub since_secs: Option<i64>,
    pub before_secs: Option<i64>,
}

impl Filters {
    pub fn scope(self) -> Result<Scope> {
        let is_backwards = self.since.zip(self.until).is_some_and(|(since, until)| since >= until);
        ensure!(!is_backwards, "--since is later than --until, so nothing lies between them");
        let real =
            |name: PathBuf| -> io::Result<_> { if name.is_dir() { name.canonicalize() } else { Ok(name) } };
        Ok(Scope {
            project: self.project.map(real).transpose()?,
            since_secs: self.since,
            before_secs: self.until,
        })
    }
}

impl Scope {
    /// Whether a session that ran from `started` to `updated` reaches into the stretch of time.
    pub fn overlaps(&self, started: &str, updated: &str) -> bool {
        let seconds = |time: &str| unix_secs(time).unwrap_or(0);
        self.since_secs.is_none_or(|since| since <= seconds(updated))
            && self.before_secs.is_none_or(|end| seconds(started) < end)
    }
}
