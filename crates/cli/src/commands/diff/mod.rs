//! `pifold diff`

mod sides;

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anstyle::Style;
use anyhow::Result;
use pifold_replay::{Diff, Tone};
use pifold_settings::Config;

use super::Outcome;
use crate::terminal::{self, BAD, DIM, GOOD, HEADING, inert};
use crate::tuning::{Assignment, Tuning};

const EXAMPLES: &str = "\
Examples:
  pifold diff 019a                              The last two cuts
  pifold diff 019a --cut 2 --cut 7              Any two
  pifold diff 019a 019b                         Two sessions or forks, each summarised whole
  pifold diff 019a --leaf 4f1c02ab --leaf 9e07d3c1
                                                Two branches, likewise
  pifold diff 019a --set summaryTokens=3000     The last cut, with and without this setting
  pifold diff 019a --fold                       The last summary, even Pi's, beside pifold's

Exit status: 1 if the two differ.";

/// Compare two summaries, section by section
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A file, or a stored session's id or name [default: this project's latest]
    session: Option<PathBuf>,
    /// Another, to compare it with
    other: Option<PathBuf>,
    /// A cut, by its number on the branch. Give it twice to compare two cuts [default: the last]
    #[arg(long, value_name = "N")]
    cut: Vec<NonZeroUsize>,
    /// The branch that ends at this entry id. Give it twice to compare two branches
    #[arg(long, value_name = "ID")]
    leaf: Vec<String>,
    /// Compare the recorded summary with the one that pifold writes for the same entries
    #[arg(long)]
    fold: bool,
    #[command(flatten)]
    tuning: Tuning,
    /// Like --set, for the old side
    #[arg(long, value_name = "KEY=VALUE", conflicts_with = "fold")]
    old_set: Vec<Assignment>,
    /// Print a plain unified diff
    #[arg(long, short)]
    unified: bool,
    /// Print JSON
    #[arg(long, conflicts_with = "unified")]
    json: bool,
}

impl Args {
    pub fn run(self, config: &Config) -> Result<Outcome> {
        let [old, new] = self.sides(config)?;
        let diff = Diff::of(old, new);
        if self.json {
            terminal::json(&diff)?;
        } else if self.unified {
            terminal::verbatim().write_all(diff.unified().as_bytes())?;
        } else {
            let paint = |tone, text: &str| format!("{0}{1}{0:#}", style(tone), inert(text));
            writeln!(terminal::out(), "{}", diff.render(paint))?;
        }
        Ok(if diff.is_empty() { Outcome::Success } else { Outcome::Finding })
    }
}

fn style(tone: Tone) -> Style {
    match tone {
        Tone::Plain => Style::new(),
        Tone::Heading => HEADING,
        Tone::Note => DIM,
        Tone::Removed => BAD,
        Tone::RemovedWords => BAD.invert(),
        Tone::Added => GOOD,
        Tone::AddedWords => GOOD.invert(),
    }
}
