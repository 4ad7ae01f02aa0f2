//! `pifold repair`

use std::io::Write;

use anyhow::Result;
use pifold_daemon::Client;
use pifold_settings::Config;
use pifold_store::Reported;

use super::{Outcome, verify};
use crate::terminal::{self, GOOD, inert};

const EXAMPLES: &str = "\
Damaged bytes are copied to damaged/ in the store, which only a scrub empties. It is safe to run again.

Examples:
  pifold verify || pifold repair
  pifold repair --json | jq .findings";

const ADVICE: &str = "\
no session file has these lines any more. Put a backup of the file at its path, or a backup's segments into log/, and \
repair again; or save the rest with `pifold export` and drop the session with `pifold forget`";

/// Set damage aside, and read the lost lines again from the session files
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, config: &Config) -> Result<Outcome> {
        let mut repaired = Client::connect(config)?.repair()?;
        repaired.findings.retain(Reported::is_fault);
        let is_sound = repaired.findings.is_empty();
        if self.json {
            terminal::json(&repaired)?;
        } else {
            for name in &repaired.set_aside {
                writeln!(
                    terminal::out(),
                    "set aside: {}",
                    config.store.join("damaged").join(name).display()
                )?;
            }
            for path in &repaired.taken_from {
                writeln!(terminal::out(), "stored again: {}", inert(path))?;
            }
            verify::print_findings(&repaired.findings)?;
            if is_sound {
                writeln!(terminal::out(), "{GOOD}The store is sound.{GOOD:#}")?;
            } else {
                terminal::notice(ADVICE);
            }
        }
        Ok(if is_sound { Outcome::Success } else { Outcome::Finding })
    }
}
