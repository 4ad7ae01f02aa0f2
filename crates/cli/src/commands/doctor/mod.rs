//! `pifold doctor`

mod check;
mod own;
mod pi;

use std::io::Write;

use anyhow::Result;
use pifold_settings::Config;

use self::check::{Check, Health};
use super::Outcome;
use crate::terminal::{self, BAD, GOOD, HEADING, WARN, inert};

const EXAMPLES: &str = "\
The exit status is 1 if something keeps pifold from compacting, or the store is damaged.

Examples:
  pifold doctor
  pifold doctor --json | jq 'select(.state != \"ok\")'";

/// Check the set-up, and say how to fix what is wrong
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print JSON, a check a line
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, config: &Config) -> Result<Outcome> {
        let checks = Vec::from_iter(pi::checks(config).into_iter().chain(own::checks(config)));
        if self.json {
            terminal::json_lines(&checks)?;
        } else {
            let mut out = terminal::out();
            for Check { check, state, message } in &checks {
                let (style, mark) = match state {
                    Health::Ok => (GOOD, '✓'),
                    Health::Warning => (WARN, '!'),
                    Health::Problem => (BAD, '✗'),
                };
                writeln!(out, "{style}{mark}{style:#} {HEADING}{check:10}{HEADING:#} {}", inert(message))?;
            }
        }
        let is_well = checks.iter().all(|check| check.state != Health::Problem);
        Ok(if is_well { Outcome::Success } else { Outcome::Finding })
    }
}
