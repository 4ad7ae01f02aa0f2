//! `pifold completions`

use std::io::{self, Write};

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::Outcome;

const EXAMPLES: &str = "\
Examples:
  echo 'source <(pifold completions zsh)' >> ~/.zshrc
  echo 'eval \"$(pifold completions bash)\"' >> ~/.bashrc
  pifold completions fish > ~/.config/fish/completions/pifold.fish";

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell
    shell: Shell,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::Cli::command(), "pifold", &mut script);
        io::stdout().write_all(&script)?;
        Ok(Outcome::Success)
    }
}
