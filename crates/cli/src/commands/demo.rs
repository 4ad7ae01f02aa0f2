//! `pifold demo`

use anyhow::{Result, bail};
use pifold_daemon::Config;

use super::Outcome;

#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, _config: &Config) -> Result<Outcome> {
        bail!("not built yet")
    }
}
