//! `pifold index`

use std::path::PathBuf;

use anyhow::Result;
use pifold_daemon::protocol::Request;
use pifold_daemon::{Client, Config, intake};

use super::Outcome;

/// Take in session files, and return when they can be searched
#[derive(clap::Args)]
pub struct Args {
    /// Files and folders [default: Pi's own]
    paths: Vec<PathBuf>,
}

impl Args {
    pub fn run(self, config: &Config) -> Result<Outcome> {
        let paths = self.paths.iter().map(|path| path.canonicalize()).collect::<Result<_, _>>()?;
        Client::connect(config)?.ask::<usize>(&Request::Intake(intake::Request::Index(paths)))?;
        Ok(Outcome::Success)
    }
}
