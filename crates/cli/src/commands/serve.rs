//! `pifold serve`

use std::time::Duration;

use anyhow::{Result, bail};
use pifold_daemon::Options;
use pifold_settings::Config;
use rustix::fs::Mode;
use rustix::process::{setsid, umask};

use super::Outcome;
use crate::{surroundings, terminal};

/// How long a daemon that a client started stays with nothing to do.
const IDLE: Duration = Duration::from_secs(600);

const EXAMPLES: &str = "\
Pi and the other commands start the daemon when they need it.
Use this to watch it, or with a service manager.

Examples:
  pifold stop && pifold serve
  pifold serve --idle-secs 60";

/// Run the daemon in the foreground
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Exit after this long with nothing to do [default: never]
    #[arg(long, value_name = "SECS", value_parser = clap::value_parser!(u64).range(1..))]
    idle_secs: Option<u64>,
    /// Run as a client starts it: apart from the terminal, until idle, and silent if another has the store
    #[arg(long, hide = true)]
    detach: bool,
}

impl Args {
    pub fn run(self, config: &Config) -> Result<Outcome> {
        umask(Mode::RWXG | Mode::RWXO);
        if self.detach {
            setsid()?;
        }
        let usual = if self.detach { IDLE } else { Duration::MAX };
        let idle = self.idle_secs.map_or(usual, Duration::from_secs);
        let options = Options {
            idle,
            release_memory: crate::allocator::release_memory,
            secrets: surroundings::secrets(None),
        };
        let served = pifold_daemon::serve(config.clone(), &options, |socket| {
            if !self.detach {
                terminal::notice(format_args!("listening on {}", socket.display()));
            }
        });
        match served {
            Err(error) if error.is_busy() && self.detach => {}
            Err(error) if error.is_busy() => {
                bail!("a daemon is running; `pifold stop` ends it")
            }
            served => served?,
        }
        Ok(Outcome::Success)
    }
}
