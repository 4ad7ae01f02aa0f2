//! `pifold export`

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;
use pifold_settings::Config;
use pifold_store::Archive;

use super::{Outcome, export_all};
use crate::source::Stored;
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  pifold export 019a > back.jsonl      Get a deleted session back, for `pi --session`
  pifold export 019a --generation 1    The file as it was before it was first rewritten
  pifold export --all ~/sessions       Every session, as plain files";

/// Print a stored session's file, byte for byte
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The session's id or name, or the path that its file has or had [default: this project's latest]
    session: Option<PathBuf>,
    /// Write every session into this folder instead
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["session", "generation"])]
    all: Option<PathBuf>,
    /// Which version of a file that was rewritten, from 1 [default: the latest]
    #[arg(long, value_name = "N")]
    generation: Option<u32>,
}

impl Args {
    pub fn run(self, config: &Config) -> Result<Outcome> {
        if let Some(folder) = &self.all {
            export_all::run(&Archive::open(&config.store)?, folder)?;
            return Ok(Outcome::Success);
        }
        let stored = Stored::find(config, self.session.as_deref())?;
        let mut out = BufWriter::with_capacity(1 << 16, terminal::verbatim());
        stored.archive.export(stored.file(), self.generation, &mut out)?;
        out.flush()?;
        Ok(Outcome::Success)
    }
}
