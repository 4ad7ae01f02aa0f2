//! `pifold setup`

use std::io::Write;

use anyhow::Result;
use pifold_daemon::Client;
use pifold_settings::Config;

use super::Outcome;
use crate::extension::{self, Receipt};
use crate::terminal::{self, GOOD, HEADING, inert};

/// Add pifold to Pi, or remove it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  pifold setup\n  pifold setup --remove")]
pub struct Args {
    /// Remove the extension and end the daemon; the store stays
    #[arg(long)]
    remove: bool,
}

impl Args {
    pub fn run(self, config: &Config) -> Result<Outcome> {
        let [folder, store, settings] =
            [extension::folder(config), config.store.clone(), config.settings_path()]
                .map(|path| inert(&path.to_string_lossy()).into_owned());
        let mut out = terminal::out();
        if self.remove {
            let was_there = extension::remove(config)?;
            if let Some(client) = Client::running(config)? {
                client.stop()?;
            }
            let done = if was_there { "Removed the extension from" } else { "There is no extension in" };
            writeln!(out, "{done} {folder}. Your sessions open in Pi as before.")?;
            if was_there {
                writeln!(out, "Run /reload in any Pi that is open.")?;
            }
            if config.store.exists() {
                writeln!(out, "The store may have the only copy of deleted sessions, so it stays: {store}")?;
            }
            return Ok(Outcome::Success);
        }

        let elsewhere = Some(config.store.clone()).filter(|store| *store != config.usual_store());
        extension::install(config, &Receipt { program: config.program.clone(), store: elsewhere })?;
        writeln!(
            out,
            "{GOOD}Installed{GOOD:#} the extension in {folder}.\n\
             Start Pi, or run /reload in it. From then on pifold compacts, and /fold shows its commands.\n\n\
             {HEADING}What is stored{HEADING:#}\n\
             A compressed copy of every Pi session, old ones too, and indexes of them, in {store}.\n\
             Only you can read it. A session that you delete stays there until `pifold forget`.\n\n\
             {HEADING}What leaves this machine{HEADING:#}\n\
             The agent can recall text from this project's other sessions. That text goes to its model's provider,\n\
             with the secrets masked that pifold recognises. Search by meaning runs here, and downloads a model\n\
             from Hugging Face.\n\n\
             \"exclude\", \"keepDeleted\", \"agentScope\" and \"semantic\" in {settings} change all this."
        )?;
        Ok(Outcome::Success)
    }
}
