//! `pifold forget`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pifold_daemon::{Client, IntakeRequest};
use pifold_session::SessionId;
use pifold_settings::Config;
use pifold_store::{Archive, Reimport, State, StoredFile};
use serde_json::json;

use super::{Outcome, sync};
use crate::source::{self, Source};
use crate::terminal::{self, counted, inert, size};

const EXAMPLES: &str = "\
It erases every generation from the log and from all caches. The session's own file is not touched.
To erase one secret and keep the rest, use `pifold scrub`.

Examples:
  pifold forget 019a3c                Erase one session, and keep it out from now on
  pifold forget --undo a.jsonl        Store a forgotten session again
  pifold forget --deleted --yes       Erase every session whose file is gone";

const CAVEAT: &str = "text that other sessions quoted, or that a fork copied, stays in those sessions";
const BAR: &str = "\
the session is kept out from then on, also once its file is cleaned or grows, until `pifold forget --undo`. To take out \
just a secret, use `pifold scrub`";

/// Erase a session from the store, for good
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The session's id, or the path that its file has or had
    #[arg(required_unless_present = "deleted", conflicts_with = "deleted")]
    session: Option<PathBuf>,
    /// Erase all sessions whose files are gone
    #[arg(long)]
    deleted: bool,
    /// Stop keeping the session out. Name its file, or give its whole id
    #[arg(long, conflicts_with = "deleted")]
    undo: bool,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
    /// Print JSON, an erased file a line
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, config: &Config) -> Result<Outcome> {
        let archive = Archive::open(&config.store)?;
        if let Some(name) = &self.session
            && self.undo
        {
            return self.pardon(config, &archive, name);
        }
        let (files, reimport) = match &self.session {
            Some(name) => (files_of(&archive, name)?, Reimport::Barred),
            None => (archive.files().filter(|file| is_gone(&archive, file)).collect(), Reimport::Allowed),
        };
        if files.is_empty() {
            terminal::notice("no stored session's file is gone");
            return Ok(Outcome::Success);
        }
        ensure!(
            self.yes || is_confirmed(&archive, &files, reimport)?,
            "nothing was erased; answer y, or pass --yes"
        );

        Client::connect(config)?.forget(files.iter().map(|file| file.id()).collect(), reimport)?;
        for file in &files {
            if self.json {
                terminal::json(&json!({ "session": file.session(), "path": file.path().to_string_lossy() }))?;
            } else {
                writeln!(terminal::out(), "erased {}", described(file))?;
            }
            if archive.is_own(file) && !is_gone(&archive, file) {
                terminal::notice(format_args!(
                    "{} itself is still there, and is kept out from now on; `pifold forget --undo` with that path \
                     takes it in again",
                    file.path().display()
                ));
            }
        }
        name_what_is_left(&archive, &files);
        if self.yes {
            terminal::notice(CAVEAT);
        }
        if archive.is_shared() {
            sync::tell_how_it_spreads(config);
        }
        let damaged = config.store.join("damaged");
        if damaged.read_dir().is_ok_and(|mut files| files.next().is_some()) {
            let folder = damaged.display();
            terminal::notice(format_args!(
                "what was set aside in {folder} may hold some of it; delete that folder too"
            ));
        }
        Ok(Outcome::Success)
    }

    fn pardon(&self, config: &Config, archive: &Archive, name: &Path) -> Result<Outcome> {
        let (session, path) = if name.is_file() {
            let header = Source::open(config, name)?.session.header().map(|header| header.id.clone());
            (
                header.with_context(|| format!("{}: has no header", name.display()))?,
                Some(name.canonicalize()?),
            )
        } else {
            (SessionId(name.to_string_lossy().into_owned()), None)
        };
        ensure!(
            archive.bars(&session),
            "no forgotten session is kept out as {}; name its file, or give its whole id",
            name.display()
        );
        let client = Client::connect(config)?;
        client.pardon(session.clone())?;
        // The daemon does not read a file that it has declined again unasked.
        let request = IntakeRequest { is_default: path.is_none(), paths: Vec::from_iter(path) };
        terminal::notices(client.take_in(request, |_| {})?.errors);
        if self.json {
            terminal::json(&json!({ "session": session }))?;
        } else {
            writeln!(terminal::out(), "{} is no longer kept out", inert(&session.0))?;
        }
        Ok(Outcome::Success)
    }
}

/// Names the stored files that the person may believe to have gone with `erased`.
fn name_what_is_left(archive: &Archive, erased: &[&StoredFile]) {
    for other in archive.files().filter(|other| erased.iter().all(|file| file.id() != other.id())) {
        if erased.iter().any(|file| file.session() == other.session()) {
            terminal::notice(format_args!(
                "another file of the session is still stored: {}",
                described(other)
            ));
        } else if erased.iter().any(|file| file.path() == other.path()) {
            let which = if other.state() == State::Present { "a later" } else { "an earlier" };
            terminal::notice(format_args!(
                "{which} session at that path is still stored, until you forget it by its id: {}",
                described(other)
            ));
        }
    }
}

/// Every file of the one session that `name` stands for.
fn files_of<'a>(archive: &'a Archive, name: &Path) -> Result<Vec<&'a StoredFile>> {
    let files = archive.matching(&name.to_string_lossy(), &source::resolved(name)?);
    let files = match &files[..] {
        [first, rest @ ..] if rest.iter().all(|file| file.session() == first.session()) => files,
        _ => vec![source::the_one_of(archive, &files, name)?],
    };
    // Other machines forget all their files of the session, so none is kept here either.
    if archive.is_shared() {
        return Ok(archive.files().filter(|file| file.session() == files[0].session()).collect());
    }
    Ok(files)
}

/// The daemon may not have noticed yet.
fn is_gone(archive: &Archive, file: &StoredFile) -> bool {
    file.state() == State::Deleted
        || (archive.is_own(file) && file.path().try_exists().is_ok_and(|exists| !exists))
}

fn described(file: &StoredFile) -> String {
    inert(&format!("{} ({}, {})", file.session(), file.path().display(), size(file.latest().bytes())))
        .into_owned()
}

fn is_confirmed(archive: &Archive, files: &[&StoredFile], reimport: Reimport) -> io::Result<bool> {
    let mut prompt = io::stderr();
    for file in files {
        let warning = if is_gone(archive, file) { ": the store has the only copy" } else { "" };
        writeln!(prompt, "  {}{warning}", described(file))?;
    }
    terminal::notice(CAVEAT);
    if reimport == Reimport::Barred {
        terminal::notice(BAR);
    }
    let reach = if archive.is_shared() { ", on every machine" } else { "" };
    write!(prompt, "Erase {} for good{reach}? [y/N] ", counted(files.len(), "session"))?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
