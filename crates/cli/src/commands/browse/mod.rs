//! `pifold browse`
//!
//! [`app`] is the state, [`keys`] changes it, and [`draw`] shows it. Searching and reading happen on other threads
//! ([`workers`]), so a key never waits for either.

mod app;
mod draw;
mod input;
mod keys;
mod list;
mod narrowing;
mod paint;
mod reader;
mod rows;
mod screen;
mod transcript;
mod workers;

use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::{Result, ensure};
use pifold_daemon::Client;
use pifold_settings::Config;

use self::app::{App, Ending};
use self::narrowing::Narrowing;
use self::screen::Screen;
use self::workers::Workers;
use super::{Outcome, resume};
use crate::filters::Filters;
use crate::source::{self, Stored};

const EXAMPLES: &str = "\
Type to search. Enter reads a session, and Ctrl+R resumes it in Pi. The bottom line has the other keys.

Examples:
  pifold browse                             Every session, the newest first
  pifold browse retry storm                 Start with this search
  pifold browse --project . --since 1w      What you did here last week";

/// Search and read your sessions on one screen, and resume one
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Words to start with
    query: Vec<String>,
    #[command(flatten)]
    filters: Filters,
}

impl Args {
    pub fn run(self, config: &Config) -> Result<Outcome> {
        ensure!(
            io::stdin().is_terminal() && io::stdout().is_terminal(),
            "browse needs a terminal; in a script, use `pifold search --json` or `pifold sessions --json`"
        );
        let client = Client::connect(config)?;
        let sessions = client.sessions()?;
        let narrowing = Narrowing::new(&client, self.filters.scope()?, source::settings(config).semantic)?;
        let workers = Workers::start(config, client);
        let app = App::new(sessions, narrowing, &self.query.join(" "));
        let Ending::Resume(card) = browse(app, &workers)? else { return Ok(Outcome::Success) };
        let stored = Stored::at(config, Path::new(&card.path), &card.session)?;
        Err(resume::become_pi(config, &resume::written_back(config, &stored)?.path, &[]))
    }
}

/// Has the screen until the person leaves.
fn browse(mut app: App, workers: &Workers) -> Result<Ending> {
    let mut screen = Screen::take()?;
    workers.listen_to_keys();
    loop {
        app.ask(workers);
        screen.draw(|frame| draw::all(frame, &mut app))?;
        for news in workers.news() {
            if let Some(ending) = keys::take(&mut app, news)? {
                return Ok(ending);
            }
        }
    }
}
