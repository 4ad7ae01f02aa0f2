//! `pifold index`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use pifold_daemon::{Client, IntakeReport, IntakeRequest};
use pifold_settings::{Config, Settings};

use super::Outcome;
use crate::source;
use crate::terminal::{self, counted};

const WARNING_LIMIT: usize = 10;

const EXAMPLES: &str = "\
The daemon does this by itself for the folders that it watches.
Use it to wait until that is done, or for sessions that are kept elsewhere.

Examples:
  pifold index
  pifold index ~/old-laptop/sessions
  pifold index --semantic";

/// Store session files, and wait until they can be searched
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Files and folders [default: Pi's own, and the `roots` setting]
    paths: Vec<PathBuf>,
    /// Also wait until they can be searched by meaning
    #[arg(long)]
    semantic: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, config: &Config) -> Result<Outcome> {
        let (mut paths, mut errors) = (Vec::new(), Vec::new());
        for path in &self.paths {
            match usable(path) {
                Ok(real) => paths.push(real),
                Err(cause) => errors.push(format!("{}: {cause}", path.display())),
            }
        }
        let is_default = self.paths.is_empty();
        // The daemon may have been started without this variable.
        if is_default {
            paths.extend(config.session_dir.clone());
        }
        // A mistake in the settings may be why sessions are left out.
        let settings = source::settings(config);
        let client = Client::connect(config)?;
        let mut report = index(&client, IntakeRequest { paths, is_default })?;
        report.errors.append(&mut errors);
        self.print(&report)?;
        if self.semantic {
            embed(&client, config, &settings)?;
        }
        if let Some((last, others)) = report.errors.split_last() {
            terminal::notices(others);
            bail!("{last}");
        }
        Ok(Outcome::Success)
    }

    fn print(&self, report: &IntakeReport) -> Result<()> {
        terminal::notices(report.warnings.iter().take(WARNING_LIMIT));
        if report.warnings.len() > WARNING_LIMIT {
            terminal::notice("there are more such lines; --json lists them");
        }
        if self.json {
            return Ok(terminal::json(report)?);
        }
        if report.sessions == 0 && !report.errors.is_empty() {
            return Ok(());
        }
        let mut out = terminal::out();
        writeln!(
            out,
            "{} ({}) can be searched.",
            counted(report.sessions, "session"),
            terminal::size(report.bytes)
        )?;
        if report.skipped > 0 {
            writeln!(out, "Skipped {}: unreadable, or not of Pi's.", counted(report.skipped, "file"))?;
        }
        if report.excluded > 0 {
            writeln!(out, "Left out {}: excluded, or forgotten.", counted(report.excluded, "session"))?;
        }
        Ok(())
    }
}

/// The real path of a file or of a folder that can be listed.
fn usable(path: &std::path::Path) -> Result<PathBuf> {
    let real = path.canonicalize()?;
    if real.is_dir() {
        real.read_dir()?;
    } else if !real.is_file() {
        bail!("is not a regular file");
    }
    Ok(real)
}

fn index(client: &Client, request: IntakeRequest) -> Result<IntakeReport> {
    let style = ProgressStyle::with_template(
        "Indexing {wide_bar} {decimal_bytes}/{decimal_total_bytes}, {eta} left",
    )?;
    let bar = ProgressBar::new(0).with_style(style);
    let report = client.take_in(request, |left_bytes| {
        let total = bar.length().unwrap_or(0).max(left_bytes);
        bar.set_length(total);
        bar.set_position(bar.position().max(total - left_bytes));
    });
    bar.finish_and_clear();
    Ok(report?)
}

fn embed(client: &Client, config: &Config, settings: &Settings) -> Result<()> {
    let spinner = ProgressBar::new_spinner();
    let status = client.embed_all(!config.is_offline, |status| {
        spinner.set_message(format!("Search by meaning: {}", terminal::inert(&status.to_string())));
        spinner.tick();
    });
    spinner.finish_and_clear();
    if status.is_err() && settings.semantic && config.is_offline {
        terminal::notice("PI_OFFLINE is set, so no model is downloaded");
    }
    terminal::notice(format_args!("search by meaning: {}", status?));
    Ok(())
}
