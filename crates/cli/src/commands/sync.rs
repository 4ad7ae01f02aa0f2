//! `pifold sync`

use std::io::Write;
use std::path::{PathBuf, absolute};

use anyhow::{Error, Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use pifold_daemon::{Client, SyncProgress, SyncRequest};
use pifold_settings::{Config, Settings, SettingsInForce};
use pifold_sync::{Location, Phase, Report, Standing};

use super::Outcome;
use crate::terminal::{self, counted, inert, size};
use crate::{source, surroundings};

const SKIPPED_LIMIT: usize = 10;

const EXAMPLES: &str = "\
All is encrypted before it leaves, under a passphrase that every machine needs: from PIFOLD_SYNC_KEY,
or else from pifold-sync.key in Pi's agent folder. For S3, set the usual AWS_ variables.
With the setting `sync`, the daemon does this by itself. The exit status is 1 if something was skipped.

Examples:
  pifold sync ~/Dropbox/pifold     An empty folder is set up
  pifold sync s3://bucket/pifold
  pifold sync                      The remote of the setting `sync`, or else the last one";

/// Share one history with your other machines
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A folder, or s3://BUCKET/PREFIX
    remote: Option<String>,
    /// Read the passphrase from this file, which only you can open
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, config: &Config) -> Result<Outcome> {
        let settings = source::settings(config);
        let last = Standing::load(&config.store).remote;
        let location = self.location(config, &settings, &last)?;
        // A mount point with no drive on it is an empty folder, and what is sent there reaches nobody.
        if self.remote.is_none() && location.to_string() == last && is_empty_folder(&location) {
            bail!(
                "cannot reach {last}: the folder is missing or empty. Is its drive mounted? To set it up anew, give it \
                 to `pifold sync` by name"
            );
        }
        let secrets = surroundings::secrets(self.key_file.map(absolute).transpose()?);
        // Before any wait.
        secrets.passphrase(config, &settings)?;
        let report = sync(&Client::connect(config)?, SyncRequest { location, secrets })?;
        if self.json {
            terminal::json(&report)?;
        } else {
            print(&report)?;
        }
        if report.is_new_remote && report.remote == last {
            terminal::notice(
                "this machine has used that remote before, and it was empty; if its drive is not mounted, delete what \
                 was just written there",
            );
        }
        advise(&report, &settings);
        Ok(if report.skipped.is_empty() { Outcome::Success } else { Outcome::Finding })
    }

    fn location(&self, config: &Config, settings: &Settings, last: &str) -> Result<Location> {
        let from_here = |folder: &str| match absolute(folder) {
            Ok(path) if !folder.starts_with('~') => path,
            _ => config.resolve(folder),
        };
        let location = match (&self.remote, &settings.sync) {
            (Some(remote), _) => Location::parse(remote, from_here),
            (None, Some(remote)) => Location::parse(remote, |folder| config.resolve(folder)),
            (None, None) if !last.is_empty() => Location::parse(last, from_here),
            (None, None) => bail!("name a remote: a folder, or s3://BUCKET/PREFIX"),
        };
        location.map_err(Error::msg)
    }
}

/// One that is missing counts too.
fn is_empty_folder(location: &Location) -> bool {
    let Location::Folder(folder) = location else { return false };
    !folder.exists() || folder.read_dir().is_ok_and(|mut entries| entries.next().is_none())
}

fn sync(client: &Client, request: SyncRequest) -> Result<Report> {
    let with_bar = ProgressStyle::with_template("{msg} {wide_bar} {decimal_bytes}/{decimal_total_bytes}")?;
    let with_spinner = ProgressStyle::with_template("{spinner} {msg}")?;
    let bar = ProgressBar::new(0).with_style(with_spinner.clone());
    let report = client.sync(request, |progress| {
        let so_far = |doing| if bar.message() == doing { bar.length().unwrap_or(0) } else { 0 };
        let with_left = |doing, left_bytes: u64| {
            let all_bytes = so_far(doing).max(left_bytes);
            (doing, all_bytes - left_bytes, all_bytes)
        };
        let (doing, done_bytes, all_bytes) = match progress {
            SyncProgress::Storing(left_bytes) => with_left("Storing", left_bytes),
            SyncProgress::Exchanging(progress) => {
                (name_of(progress.phase), progress.done_bytes, progress.all_bytes)
            }
            SyncProgress::Indexing(left_bytes) => with_left("Indexing", left_bytes),
        };
        bar.set_style(if all_bytes == 0 { with_spinner.clone() } else { with_bar.clone() });
        bar.set_message(doing);
        bar.set_length(all_bytes);
        bar.set_position(done_bytes);
        bar.tick();
    });
    bar.finish_and_clear();
    Ok(report?)
}

pub(super) fn name_of(phase: Phase) -> &'static str {
    match phase {
        Phase::Connecting => "Connecting",
        Phase::Receiving => "Receiving",
        Phase::Sending => "Sending",
        Phase::Cleaning => "Cleaning up",
    }
}

fn print(report: &Report) -> Result<()> {
    let mut lines = Vec::new();
    if report.is_new_remote {
        lines.push(format!("Set up {}.", inert(&report.remote)));
    }
    if report.received_sessions > 0 {
        lines.push(format!(
            "Received {} ({}).",
            counted(report.received_sessions, "session"),
            size(report.received_bytes)
        ));
    }
    if report.forgotten_sessions > 0 {
        lines.push(format!(
            "Erased {} that another machine has forgotten.",
            counted(report.forgotten_sessions, "session")
        ));
    }
    if report.scrubs > 0 {
        lines.push(format!("Carried out {} from another machine.", counted(report.scrubs, "scrub")));
    }
    if report.sent_sessions > 0 {
        lines.push(format!(
            "Sent {} ({}).",
            counted(report.sent_sessions, "session"),
            size(report.sent_bytes)
        ));
    }
    if report.cleaned_packs > 0 {
        lines.push("Took what was forgotten or scrubbed off the remote.".to_owned());
    }
    if lines.is_empty() {
        lines.push(format!("No session is new, here or in {}.", inert(&report.remote)));
    }
    Ok(writeln!(terminal::out(), "{}", lines.join("\n"))?)
}

fn advise(report: &Report, settings: &Settings) {
    for skipped in report.skipped.iter().take(SKIPPED_LIMIT) {
        terminal::notice(format_args!("skipped {}: {}", skipped.name, skipped.reason));
    }
    if report.skipped.len() > SKIPPED_LIMIT {
        terminal::notice(format_args!(
            "skipped {} more; --json lists them",
            report.skipped.len() - SKIPPED_LIMIT
        ));
    }
    if report.waiting_sessions > 0 {
        let sessions = counted(report.waiting_sessions, "session");
        terminal::notice(format_args!(
            "some lines of {sessions} are not on the remote yet; a later sync brings them"
        ));
    }
    if report.scrubs > 0 {
        terminal::notice(
            "session files here may still hold a scrubbed text; `pifold scrub --files` takes it out",
        );
    }
    if report.is_new_machine {
        terminal::notice(
            "this store is a copy, or an older state, of one that has synced; it goes on as a new machine, and nothing is lost",
        );
    }
    if report.is_new_remote {
        terminal::notice("keep the passphrase safe: without it, nobody can read the remote");
        if settings.sync.is_none() {
            let setting = serde_json::json!(report.remote);
            terminal::notice(format_args!("to sync by itself, put \"sync\": {setting} in pifold.json"));
        }
    }
}

/// Says how what was just erased here gets to the other machines.
pub(super) fn tell_how_it_spreads(config: &Config) {
    terminal::notice(match SettingsInForce::of(config).current().sync {
        Some(_) => {
            "it leaves the remote with the next sync, and other machines with theirs; `pifold sync` does that now"
        }
        None => "run `pifold sync` to take it off the remote; other machines follow when they sync",
    });
}
