//! `pifold status`

use std::io::Write;

use anyhow::Result;
use pifold_daemon::Client;
use pifold_settings::Config;

use super::{Outcome, sync_status};
use crate::terminal::{self, HEADING, WARN, inert, size};

/// Show the state of the store and its indexes
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  pifold status\n  pifold status --json | jq .sessions")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, config: &Config) -> Result<Outcome> {
        let status = Client::connect(config)?.status()?;
        if self.json {
            terminal::json(&status)?;
            return Ok(Outcome::Success);
        }
        let deleted =
            if status.deleted > 0 { format!(" ({} deleted)", status.deleted) } else { String::new() };
        let (plain, packed) = (size(status.session_bytes), size(status.log_bytes));
        let mut rows = vec![
            ("Store", status.store.display().to_string()),
            ("Sessions", format!("{}{deleted}: {plain} in a log of {packed}", status.sessions)),
            ("Keywords", status.index.to_string()),
            ("Meaning", status.semantic.to_string()),
            ("Daemon", format!("pifold {}, process {}", status.version, status.pid)),
        ];
        if let Some(sync) = &status.sync {
            rows.push(("Sync", sync_status::remote(sync)));
            rows.extend(sync_status::machines(sync).into_iter().map(|line| ("", line)));
        }
        let mut out = terminal::out();
        for (label, value) in rows {
            writeln!(out, "{HEADING}{label:9}{HEADING:#} {}", inert(&value))?;
        }
        for problem in &status.problems {
            writeln!(out, "{WARN}{:9}{WARN:#} {}", "Problem", inert(problem))?;
        }
        Ok(Outcome::Success)
    }
}
