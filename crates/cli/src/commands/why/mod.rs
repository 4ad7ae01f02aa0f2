//! `pifold why`

mod commit;
mod print;
mod target;

use std::path::PathBuf;

use anyhow::Result;
use pifold_daemon::Client;
use pifold_history::{Answer, Passage, Why};
use pifold_settings::Config;
use serde_json::json;

use super::Outcome;
use crate::progress::Reading;
use crate::{pager, terminal};

const EXAMPLES: &str = "\
Examples:
  pifold why src/retry.ts:42        One line of today's file
  pifold why src/retry.ts:40-60     Several
  pifold why src/retry.ts           All of a file
  pifold why HEAD~2                 The lines that a commit added

Exit status: 1 if no session wrote any of the lines.";

/// Find the edit that wrote a line, the prompt behind it, and the agent's reason
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A file, with a line or a range of them, or else a commit
    #[arg(value_name = "FILE[:LINE[-LINE]]|COMMIT")]
    target: PathBuf,
    /// Print straight to the terminal
    #[arg(long)]
    no_pager: bool,
    /// Print JSON, an edit a line
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, config: &Config) -> Result<Outcome> {
        let why = Why { home: config.home.clone(), ..target::question(&self.target.to_string_lossy())? };
        let mut reading = Reading::default();
        let Answer { passages, notes } =
            Client::connect(config)?.why(why.clone(), |bytes| reading.left(bytes))?;
        drop(reading);
        terminal::notices(notes);
        let is_found = passages.iter().any(|passage| passage.edit.is_some());
        if self.json {
            for Passage { file, lines, edit } in &passages {
                let file = why.files[*file].path.to_string_lossy();
                terminal::json(&json!({ "file": file, "lines": lines, "edit": edit }))?;
            }
        } else {
            // A pager's exit status would stand for ours.
            pager::paged(is_found && !self.no_pager, |out| print::passages(out, &why.files, &passages))?;
        }
        Ok(if is_found { Outcome::Success } else { Outcome::Finding })
    }
}
