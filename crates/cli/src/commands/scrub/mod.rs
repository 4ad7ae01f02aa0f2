//! `pifold scrub`

mod find;
mod input;
mod rewrite;
mod survey;

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use pifold_daemon::{Client, Scrub, pi_that_has_open, usual_log};
use pifold_scrub::{Secret, Sieve};
use pifold_settings::Config;
use pifold_store::{Archive, Reimport};

use self::survey::Survey;
use super::{Outcome, sync};
use crate::terminal::{self, GOOD, counted};

const EXAMPLES: &str = "\
The text is read from a hidden prompt, or from stdin. It is overwritten in every generation of every
stored session, and in all that is stored later. The sessions stay searchable.
Revoke the secret too: a provider has seen it.

Examples:
  pifold scrub --find                   List what looks like a secret, masked
  pifold scrub --files                  Erase a text from the store and the session files
  pifold scrub --yes < leaked-key.pem   A text of several lines";

/// Erase a secret from the store, and keep it out
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Overwrite the text in the session files too
    #[arg(long)]
    files: bool,
    /// List likely secrets in the store, masked, and change nothing
    #[arg(long, conflicts_with_all = ["files", "undo", "yes"])]
    find: bool,
    /// Stop keeping the text out, and erase its fingerprint. Only files that still hold it bring it back
    #[arg(long, conflicts_with = "files")]
    undo: bool,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    // Without this, the error for a text that is given as an argument would repeat it.
    #[arg(hide = true, allow_hyphen_values = true)]
    stray: Vec<OsString>,
}

impl Args {
    pub fn run(self, config: &Config) -> Result<Outcome> {
        ensure!(
            self.stray.is_empty(),
            "scrub takes no argument but the options that --help lists. Give the text at its prompt or on stdin, \
             and take it out of your shell's history"
        );
        if self.find {
            return find::run(&Archive::open(&config.store)?, self.json);
        }
        let mut secret = input::secret()?;
        if self.undo {
            return undo(config, &secret);
        }

        let mut survey = Survey::take(config, &mut secret)?;
        if !self.json {
            survey.print(&mut terminal::out(), config)?;
        } else if !self.yes {
            survey.print(&mut anstream::stderr(), config)?;
        }
        if survey.is_empty() {
            finish_earlier_scrubs(config, &secret)?;
            self.print_json(&survey)?;
            terminal::notice("no hit: neither the store nor a session file holds the text");
            if Archive::open(&config.store)?.is_shared() {
                terminal::notice(
                    "so nothing is scrubbed on other machines or the remote; run `pifold sync` and try again, or scrub \
                     where the text is",
                );
            }
            return Ok(Outcome::Finding);
        }
        let scope = if self.files { "the store and the files" } else { "the store" };
        let question = format!("Take it out of {scope} for good?");
        ensure!(self.yes || input::is_confirmed(&question)?, "nothing was scrubbed; answer y, or pass --yes");

        let failures = self.scrub(config, &secret, &mut survey)?;
        self.report(config, &secret, &survey)?;
        terminal::notices(&failures);
        ensure!(failures.is_empty(), "{} could not be scrubbed", counted(failures.len(), "file"));
        Ok(Outcome::Success)
    }

    /// Gives the reason for each file that could not be rewritten.
    fn scrub(&self, config: &Config, secret: &Secret, survey: &mut Survey) -> Result<Vec<String>> {
        let mut salt = [0; 16];
        getrandom::fill(&mut salt)?;
        let client = Client::connect(config)?;
        let (stored, files) = (survey.stored_files(), survey.paths());
        client.scrub(Scrub { fingerprint: secret.fingerprint(salt), stored, files })?;

        // With every text that was scrubbed, so that a file comes out as its stored copy.
        let sieve = Archive::open(&config.store)?.sieve();
        let mut failures = Vec::new();
        if self.files {
            for file in &mut survey.files {
                match scrub_session_file(config, &file.real_path, &sieve) {
                    Ok(()) => file.scrubbed = true,
                    Err(error) => failures.push(format!("{}: {error:#}", file.path)),
                }
            }
        }
        if may_drop_fingerprint(config, secret)? && survey.files.iter().all(|file| file.scrubbed) {
            client.withdraw_scrubs(salts_of(config, secret)?)?;
        }

        // Its memory still holds the text. It starts again when it is needed.
        let log = client.identity.log.clone().unwrap_or_else(|| usual_log(&config.store));
        client.stop()?;
        if log.exists()
            && let Err(error) = rewrite::blank_file(&log, &sieve)
        {
            failures.push(format!("{}: {error:#}", log.display()));
        }
        Ok(failures)
    }

    fn report(&self, config: &Config, secret: &Secret, survey: &Survey) -> Result<()> {
        self.print_json(survey)?;
        let (scrubbed, left): (Vec<_>, Vec<_>) = survey.files.iter().partition(|file| file.scrubbed);
        if !self.json {
            let files = if scrubbed.is_empty() {
                String::new()
            } else {
                format!(" and {}", counted(scrubbed.len(), "file"))
            };
            writeln!(terminal::out(), "{GOOD}The text is gone from the store{files}.{GOOD:#}")?;
        }
        for file in &left {
            terminal::notice(format_args!("{} still holds it", file.path));
        }
        if !left.is_empty() && !self.files {
            terminal::notice(
                "it is kept out of the store, and `pifold scrub --files` takes it out of the files",
            );
        }
        if Archive::open(&config.store)?.is_shared() {
            sync::tell_how_it_spreads(config);
            if secret.is_guessable() {
                terminal::notice(
                    "a text this short can be guessed from the fingerprint that other machines need; once it is gone \
                     from all their files, `pifold scrub --undo` erases that",
                );
            }
        } else if secret.is_guessable() {
            terminal::notice(if left.is_empty() {
                "a text this short could be guessed from a fingerprint, so none is kept: if it turns up again, it is \
                 stored again"
            } else {
                "a text this short can be guessed from the fingerprint that keeps it out; that goes once you have \
                 scrubbed the files"
            });
        }
        Ok(())
    }

    fn print_json(&self, survey: &Survey) -> Result<()> {
        if self.json {
            terminal::json(survey)?;
        }
        Ok(())
    }
}

fn scrub_session_file(config: &Config, path: &Path, sieve: &Sieve) -> Result<()> {
    if let Some(pid) = pi_that_has_open(&config.store, path) {
        bail!("Pi has it open (process {pid}), and would go on sending the text; quit Pi, and scrub again");
    }
    rewrite::blank_file(path, sieve)
}

/// One that was cut short may have left the log clean, but not the caches.
fn finish_earlier_scrubs(config: &Config, secret: &Secret) -> Result<()> {
    let salts = salts_of(config, secret)?;
    if salts.is_empty() {
        return Ok(());
    }
    let client = Client::connect(config)?;
    client.forget(Vec::new(), Reimport::Allowed)?;
    if may_drop_fingerprint(config, secret)? {
        client.withdraw_scrubs(salts)?;
    }
    Ok(())
}

/// Other machines find the text by it.
fn may_drop_fingerprint(config: &Config, secret: &Secret) -> Result<bool> {
    Ok(secret.is_guessable() && !Archive::open(&config.store)?.is_shared())
}

fn undo(config: &Config, secret: &Secret) -> Result<Outcome> {
    let salts = salts_of(config, secret)?;
    if salts.is_empty() {
        terminal::notice("no hit: the store has no fingerprint of this text");
        return Ok(Outcome::Finding);
    }
    Client::connect(config)?.withdraw_scrubs(salts)?;
    terminal::notice("the text is no longer kept out; a session file that holds it is stored anew as it is");
    Ok(Outcome::Success)
}

/// Names each scrub of `secret` that the store has.
fn salts_of(config: &Config, secret: &Secret) -> Result<Vec<[u8; 16]>> {
    let fingerprints = Archive::open(&config.store)?.fingerprints();
    Ok(fingerprints.iter().filter(|each| secret.has(each)).map(|each| each.salt).collect())
}
