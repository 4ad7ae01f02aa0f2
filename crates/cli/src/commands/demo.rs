//! `pifold demo`

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use pifold_generate::Recipe;
use pifold_session::{Session, Tokens};
use pifold_settings::Config;

use super::Outcome;
use crate::terminal::{self, DIM, HEADING, POINTER};

const FILE: &str = "session.jsonl";
const SEED: u64 = 1;
const ENTRIES: usize = 600;

/// See what pifold does, on a generated session in a scratch store
#[derive(clap::Args)]
#[command(
    after_help = "It touches nothing of yours, and needs neither Pi nor a network.\n\nExamples:\n  pifold demo"
)]
pub struct Args {}

/// Runs the real commands, in an agent folder of their own.
struct Tour<'a> {
    program: &'a Path,
    folder: &'a Path,
}

impl Args {
    pub fn run(self, config: &Config) -> Result<Outcome> {
        let scratch = tempfile::Builder::new().prefix("pifold-demo").tempdir()?;
        let tour = Tour { program: &config.program, folder: scratch.path() };
        let shown = tour.show();
        tour.command(&["stop"]).stderr(Stdio::null()).status()?;
        shown?;
        Ok(Outcome::Success)
    }
}

impl Tour<'_> {
    fn show(&self) -> Result<()> {
        let text = Recipe::new(SEED).entries(ENTRIES).linear().text();
        fs::write(self.folder.join(FILE), &text)?;
        fs::write(self.folder.join("pifold.json"), r#"{ "semantic": false }"#)?;
        let branch = Session::read(text.as_bytes())?.last_branch();
        let messages =
            || branch.slots().iter().filter_map(|slot| Some((slot.position, slot.entry.message()?)));
        let tokens: Tokens = messages().map(|(_, message)| message.tokens()).sum();
        let failures =
            messages().filter(|(_, message)| message.result().is_some_and(|result| result.is_error));
        let shortest = failures.min_by_key(|(_, message)| message.tokens());
        let (failed_at, _) = shortest.context("the generated session has no failed run")?;

        let (entries, thousands) = (branch.end().index(), tokens.0 / 1000);
        writeln!(
            terminal::out(),
            "Here is a generated Pi session of {entries} entries and {thousands}k tokens."
        )?;
        self.step(
            "A cut replaces it with a summary: no model call, and the same bytes every time.",
            &["cut", FILE, "--summary-tokens", "1000", "--keep-tokens", "0"],
        )?;
        self.step(
            "The originals stay. The agent reads any entry back by its #N, and so can you.",
            &["show", FILE, &(failed_at.index() + 1).to_string()],
        )?;
        self.step(
            "Between cuts, old tool results are pruned. This is what cuts and prunes save, and lose.",
            &["simulate", FILE],
        )?;
        self.step("A daemon keeps all your sessions in a compressed store.", &["index", FILE])?;
        self.step("All of them can be searched at once.", &["search", "--limit", "2", "expired", "session"])?;
        self.step("Every line in the store has a hash, and can be checked offline.", &["verify"])?;
        writeln!(
            terminal::out(),
            "\n{HEADING}Next:{HEADING:#} `pifold simulate FILE` tries it on a session of yours, and `pifold setup` \
             adds it to Pi."
        )?;
        Ok(())
    }

    fn step(&self, about: &str, arguments: &[&str]) -> Result<()> {
        let line = arguments.join(" ");
        writeln!(terminal::out(), "\n{HEADING}{about}{HEADING:#}\n{POINTER}$ pifold {line}{POINTER:#}")?;
        let began = Instant::now();
        ensure!(self.command(arguments).status()?.success(), "`pifold {line}` failed");
        Ok(writeln!(terminal::out(), "{DIM}({} ms){DIM:#}", began.elapsed().as_millis())?)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(self.program);
        command.args(arguments).current_dir(self.folder).env("PI_CODING_AGENT_DIR", self.folder);
        command.env("PAGER", "").env_remove("PIFOLD_STORE").env_remove("PI_CODING_AGENT_SESSION_DIR");
        command
    }
}
