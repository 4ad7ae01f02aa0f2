//! `pifold replay`

use std::cell::LazyCell;
use std::io::{self, Write};
use std::path::PathBuf;

use anstyle::Style;
use anyhow::{Result, ensure};
use pifold_replay::{Altered, Finding, Kind, Verdict, replay_with_receipts};
use pifold_settings::Config;
use pifold_store::Archive;
use serde_json::json;

use super::Outcome;
use crate::figures::reason;
use crate::gather;
use crate::source::Source;
use crate::terminal::{self, BAD, DIM, GOOD, HEADING, WARN, counted, inert};

const EXAMPLES: &str = "\
Examples:
  pifold replay session.jsonl        Does each cut and prune come out the same again?
  pifold replay 019a --explain       And why was each made?
  pifold replay --all                Every stored session

Exit status: 1 if any decision differs.";

/// Make each recorded cut and prune again, and check that it comes out the same
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Files, folders of them, or stored sessions' ids or names [default: this project's latest]
    #[arg(value_name = "SESSION")]
    sessions: Vec<PathBuf>,
    /// Replay every session in the store
    #[arg(long, conflicts_with = "sessions")]
    all: bool,
    /// Give each decision's reason, in numbers
    #[arg(long)]
    explain: bool,
    /// Print JSON, a decision a line
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, config: &Config) -> Result<Outcome> {
        let is_many = self.all || gather::is_many(&self.sessions);
        let mut verdicts = Vec::new();
        // The store is opened only once a decision differs. Without it, a scrub counts as any other change.
        let store = LazyCell::new(|| Archive::open(&config.store));
        let has_receipt = |receipt| store.as_ref().is_ok_and(|archive| archive.has_receipt(receipt));
        let visit = |source: Source| {
            let findings = replay_with_receipts(&source.session, &has_receipt);
            verdicts.extend(findings.iter().map(named));
            if self.json {
                print_json(&source, &findings)?;
            } else {
                self.print(&source, &findings, is_many)?;
            }
            Ok(())
        };
        let count = if self.all {
            let archive = Archive::open(&config.store)?;
            let store = config.store.display();
            ensure!(
                archive.files().next().is_some(),
                "no session is stored in {store}; `pifold index` stores Pi's"
            );
            gather::each(gather::stored(&archive), visit)?
        } else {
            gather::each(gather::named(config, &self.sessions), visit)?
        };
        if !self.json {
            let sessions =
                if is_many { format!("{}, ", counted(count.read, "session")) } else { String::new() };
            writeln!(terminal::out(), "{HEADING}{sessions}{}{HEADING:#}", tally(&verdicts))?;
        }
        count.finish()?;
        let differs = verdicts.iter().any(|(verdict, _)| matches!(verdict, Verdict::Differs(_)));
        Ok(if differs { Outcome::Finding } else { Outcome::Success })
    }

    fn print(&self, source: &Source, findings: &[Finding], is_many: bool) -> io::Result<()> {
        let mut out = terminal::out();
        if is_many && !findings.is_empty() {
            let verdicts: Vec<_> = findings.iter().map(named).collect();
            writeln!(out, "{}: {}", inert(&source.path.to_string_lossy()), tally(&verdicts))?;
        }
        let listed = if is_many && !self.explain { &[] } else { findings };
        for finding in listed {
            let (style, line) = (style(finding.verdict), finding.line);
            let branch = if finding.on_last_branch { "" } else { "  (on another branch)" };
            write!(out, "{DIM}line {line:<6}{DIM:#} {:28} ", inert(&finding.subject()))?;
            writeln!(out, "{style}{}{style:#}{DIM}{branch}{DIM:#}", inert(&finding.outcome()))?;
            if self.explain
                && let Some(record) = &finding.record
            {
                writeln!(out, "{:12}{DIM}{}{DIM:#}", "", inert(&reason(&record.why, &record.params)))?;
            }
        }
        match findings.iter().position(Finding::differs) {
            Some(first) => {
                let (finding, hint) = (&findings[first], whereabouts(&findings[..first], &findings[first]));
                let first = format!("The first that is affected is on {finding}.");
                writeln!(out, "{BAD}{}{BAD:#}{}", inert(&first), inert(&hint))
            }
            None => Ok(()),
        }
    }
}

fn print_json(source: &Source, findings: &[Finding]) -> io::Result<()> {
    for finding in findings {
        let mut fields = json!(finding);
        fields["path"] = json!(source.path.to_string_lossy());
        fields["session"] = json!(source.session.header().map(|header| &header.id));
        terminal::json(&fields)?;
    }
    Ok(())
}

/// An earlier decision on the same branch vouches for everything before itself.
fn whereabouts(earlier: &[Finding], first: &Finding) -> String {
    let covers_branch = |finding: &Finding| {
        finding.on_last_branch && finding.record.is_some() && finding.kind != Kind::BranchSummary
    };
    match earlier.iter().rfind(|finding| covers_branch(finding)) {
        Some(sound) if covers_branch(first) && first.verdict == Verdict::Differs(Altered::History) => {
            format!(" Its history is sound up to line {}.", sound.line)
        }
        _ => String::new(),
    }
}

fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Identical => GOOD,
        Verdict::Differs(_) => BAD,
        Verdict::Foreign => DIM,
        _ => WARN,
    }
}

/// Such as `15 decisions: 14 identical, 1 not pifold's`.
fn tally(verdicts: &[(Verdict, &str)]) -> String {
    if verdicts.is_empty() {
        return "nothing to replay: no cut, prune or branch summary is recorded".to_owned();
    }
    let mut names = verdicts.to_vec();
    names.sort_unstable();
    let counts = names.chunk_by(|a, b| a.1 == b.1).map(|same| format!("{} {}", same.len(), same[0].1));
    format!("{}: {}", counted(verdicts.len(), "decision"), counts.collect::<Vec<_>>().join(", "))
}

/// The verdict, with its name in a tally.
fn named(finding: &Finding) -> (Verdict, &'static str) {
    let name = match finding.verdict {
        Verdict::Identical => "identical",
        Verdict::Differs(_) => "different",
        Verdict::OtherVersion => "by another version",
        Verdict::MissingSource if finding.scrubbed => "scrubbed",
        Verdict::MissingSource => "missing the source",
        Verdict::Foreign => "not pifold's",
    };
    (finding.verdict, name)
}
