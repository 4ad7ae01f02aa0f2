//! `pifold verify`

use std::io::{self, Write};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use pifold_index::{check_digests, check_keywords, check_vectors};
use pifold_settings::Config;
use pifold_store::{Archive, CatalogCopy, Hash, Reported};
use serde_json::json;

use super::Outcome;
use crate::terminal::{self, BAD, DIM, GOOD, WARN, counted, inert, size};

const EXAMPLES: &str = "\
It never writes, needs no daemon, and is safe beside one.

Examples:
  pifold verify                                 Check the log, and print its root hash
  pifold verify --store /backup --root 08ce…    Check that a copy has all that the original had
  pifold verify --sources --derived --replay    Check everything";

/// Check the store for damage
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The root hash that the store must have
    #[arg(long, value_name = "HASH")]
    root: Option<Hash>,
    /// Also compare the store with the session files
    #[arg(long)]
    sources: bool,
    /// Also check the caches in derived/ against the log
    #[arg(long)]
    derived: bool,
    /// Also replay every recorded cut and prune
    #[arg(long)]
    replay: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, config: &Config) -> Result<Outcome> {
        ensure!(
            config.store.is_dir(),
            "there is no store at {}; `pifold index` makes one",
            config.store.display()
        );
        // A cache may lag behind the log but not lead it, so it is read first.
        let catalog = if self.derived { Some(CatalogCopy::read(&config.store)?) } else { None };
        let archive = Archive::open(&config.store)?;
        let (root, sessions) = (archive.root(), archive.files().count());

        let style =
            ProgressStyle::with_template("Checking {wide_bar} {decimal_bytes} of {decimal_total_bytes}")?;
        let bar = ProgressBar::new(archive.log_bytes()).with_style(style);
        let mut of_store = archive.verify(&|bytes| bar.inc(bytes))?;
        if self.sources {
            of_store.extend(archive.compare_sources());
        }
        of_store.extend(catalog.iter().flat_map(|catalog| archive.compare_catalog(catalog)));
        let mut findings: Vec<Reported> = of_store.iter().map(Reported::from).collect();
        if let Some(expected) = self.root.filter(|&expected| expected != root) {
            findings.push(Reported::new("root", format!("the root hash is not {expected}")));
        }
        if self.derived {
            let messages = [
                check_keywords(&config.store),
                check_vectors(&config.store),
                check_digests(&config.store, &archive),
            ]
            .concat();
            findings.extend(messages.iter().map(|message| Reported::new("derived", message)));
        }
        if self.replay {
            findings.extend(replayed(&archive));
        }
        bar.finish_and_clear();

        let faults = findings.iter().filter(|finding| finding.is_fault()).count();
        if self.json {
            let root = root.to_string();
            terminal::json(
                &json!({ "ok": faults == 0, "root": root, "sessions": sessions, "findings": findings }),
            )?;
        } else {
            print_findings(&findings)?;
            let (style, verdict) =
                if faults == 0 { (GOOD, "sound".into()) } else { (BAD, counted(faults, "finding")) };
            let (sessions, bytes) = (counted(sessions, "session"), size(archive.log_bytes()));
            writeln!(
                terminal::out(),
                "{sessions} in a log of {bytes}: {style}{verdict}{style:#}\n{DIM}root{DIM:#} {root}"
            )?;
            if of_store.iter().any(|finding| finding.is_fault())
                || findings.iter().any(|each| each.kind == "derived")
            {
                terminal::notice("`pifold repair` fixes what can be fixed");
            }
        }
        Ok(if faults == 0 { Outcome::Success } else { Outcome::Finding })
    }
}

/// The recorded decisions that come out differently. A generation that cannot be read is reported already.
fn replayed(archive: &Archive) -> Vec<Reported> {
    let mut findings = Vec::new();
    for file in archive.files() {
        for number in file.generations().map(|generation| generation.number) {
            let Ok(session) = archive.session(file, Some(number)) else { continue };
            let replayed =
                pifold_replay::replay_with_receipts(&session, &|receipt| archive.has_receipt(receipt));
            let differing = replayed.into_iter().filter(|finding| finding.differs());
            findings.extend(differing.map(|finding| {
                let message = format!(
                    "{} (session {}), generation {number}: {finding}",
                    file.path().display(),
                    file.session()
                );
                Reported::new("replay", message)
                    .about(&file.into())
                    .with("generation", number)
                    .with("line", finding.line)
            }));
        }
    }
    findings
}

pub(super) fn print_findings(findings: &[Reported]) -> io::Result<()> {
    let mut out = terminal::out();
    for finding in findings {
        let (style, label) = if finding.is_fault() { (BAD, "found") } else { (WARN, "note") };
        writeln!(out, "{style}{label}:{style:#} {}", inert(&finding.message))?;
    }
    Ok(())
}
