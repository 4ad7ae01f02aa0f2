//! Where a text stands, in the store and in the session files. Nothing here writes.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::mem::discriminant;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use pifold_intake::{Listing, roots};
use pifold_scrub::{Secret, Sieve};
use pifold_session::{Line, SessionId};
use pifold_settings::{Config, real_path};
use pifold_store::{Archive, FileId, HeldLine};
use rayon::prelude::*;
use serde::Serialize;

use crate::source;
use crate::terminal::{self, DIM, HEADING, counted, inert};

const LISTED_LINES: usize = 8;

#[derive(Serialize)]
pub struct Survey {
    stored: Vec<StoredLines>,
    pub files: Vec<FileLines>,
    /// How many files `damaged/` has.
    damaged: usize,
    /// Whether any line of the log holds it, also one that no file has any more.
    #[serde(skip)]
    is_in_log: bool,
}

/// Some lines of one generation.
#[derive(Serialize)]
pub struct StoredLines {
    #[serde(skip)]
    file: FileId,
    session: SessionId,
    path: String,
    generation: u32,
    lines: Vec<u64>,
}

#[derive(Serialize)]
pub struct FileLines {
    #[serde(skip)]
    pub real_path: PathBuf,
    /// With the text blanked, should it stand there too.
    pub path: String,
    lines: Vec<u64>,
    pub scrubbed: bool,
}

impl Survey {
    /// `secret` learns the clips of it that are found.
    pub fn take(config: &Config, secret: &mut Secret) -> Result<Self> {
        let (archive, sieve) = (Archive::open(&config.store)?, secret.sieve());
        archive.refuse_names(&sieve)?;
        let shown = |path: &Path| {
            String::from_utf8_lossy(&sieve.blanked(path.as_os_str().as_encoded_bytes())).into_owned()
        };
        let holds = |line: &[u8]| sieve.catches(line) || secret.is_clipped_in(line);
        let holders = archive.holders(&holds)?;
        let paths = session_files(config, &archive);
        let in_files: Vec<_> = paths.into_par_iter().map(|path| (lines_in(&path, &holds), path)).collect();

        let mut inspect = |line: &[u8]| {
            secret.learn_clips(line);
            refuse_reshaping(line, &sieve)
        };
        for &hash in &holders.hashes {
            inspect(&archive.line(hash)?)?;
        }
        let mut files = Vec::new();
        for (found, real_path) in in_files {
            match found {
                Ok(found) if found.is_empty() => {}
                Ok(found) => {
                    for (_, line) in &found {
                        inspect(line)?;
                    }
                    let lines = found.into_iter().map(|(number, _)| number).collect();
                    files.push(FileLines { path: shown(&real_path), real_path, lines, scrubbed: false });
                }
                Err(cause) if cause.kind() == ErrorKind::NotFound => {}
                Err(cause) => {
                    terminal::notice(format_args!("{} was not searched: {cause}", shown(&real_path)))
                }
            }
        }
        let damaged = config.store.join("damaged").read_dir().map_or(0, Iterator::count);
        let stored = StoredLines::of(&archive, &holders.lines);
        Ok(Self { stored, files, damaged, is_in_log: !holders.hashes.is_empty() })
    }

    /// Whether the text is certainly nowhere.
    pub fn is_empty(&self) -> bool {
        !self.is_in_log && self.files.is_empty() && self.damaged == 0
    }

    pub fn stored_files(&self) -> Vec<FileId> {
        Vec::from_iter(BTreeSet::from_iter(self.stored.iter().map(|lines| lines.file)))
    }

    /// Those of the files that hold it, as far as JSON can carry them.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.files.iter().map(|file| file.real_path.clone()).filter(|path| path.to_str().is_some()).collect()
    }

    pub fn print(&self, out: &mut dyn Write, config: &Config) -> io::Result<()> {
        if self.is_in_log {
            writeln!(out, "{HEADING}In the store{HEADING:#}")?;
            if self.stored.is_empty() {
                writeln!(out, "  a line that no session has any more")?;
            }
        }
        for lines in &self.stored {
            lines.print(out)?;
        }
        if !self.files.is_empty() {
            writeln!(out, "{HEADING}In session files{HEADING:#}")?;
        }
        for file in &self.files {
            writeln!(out, "  {}: {}", inert(&file.path), listed(&file.lines))?;
        }
        if self.damaged > 0 {
            let (folder, files) = (config.store.join("damaged"), counted(self.damaged, "file"));
            writeln!(out, "{HEADING}Perhaps in {}{HEADING:#}", inert(&folder.to_string_lossy()))?;
            writeln!(out, "  {files} that cannot be searched, and will be deleted")?;
        }
        Ok(())
    }
}

impl StoredLines {
    /// `lines` are by file and generation.
    pub fn of(archive: &Archive, lines: &[HeldLine]) -> Vec<Self> {
        let mut all = Vec::new();
        for same in lines.chunk_by(|one, other| (one.file, one.generation) == (other.file, other.generation))
        {
            let file = archive.file(same[0].file).expect("the archive has named it");
            all.push(Self {
                file: file.id(),
                session: file.session(),
                path: file.path().to_string_lossy().into_owned(),
                generation: same[0].generation,
                lines: same.iter().map(|line| line.number).collect(),
            });
        }
        all.sort_by(|one, other| one.path.cmp(&other.path));
        all
    }

    pub fn print(&self, out: &mut dyn Write) -> io::Result<()> {
        let (session, path) = (inert(&self.session.0), inert(&self.path));
        writeln!(
            out,
            "  {session}, generation {}: {} {DIM}({path}){DIM:#}",
            self.generation,
            listed(&self.lines)
        )
    }
}

/// Such as `lines 4, 9`.
fn listed(lines: &[u64]) -> String {
    let first: Vec<_> = lines.iter().take(LISTED_LINES).map(u64::to_string).collect();
    match lines.len() {
        1 => format!("line {}", first[0]),
        ..=LISTED_LINES => format!("lines {}", first.join(", ")),
        count => format!("lines {} and {} more", first.join(", "), count - LISTED_LINES),
    }
}

/// Those in Pi's folders, stored or not, and those that were taken in from elsewhere.
fn session_files(config: &Config, archive: &Archive) -> BTreeSet<PathBuf> {
    let mut listing = Listing::new(&real_path(&config.store));
    for root in roots(config, &source::settings(config)) {
        listing.add(&root);
    }
    let own = archive.files().filter(|file| archive.is_own(file));
    let stored = own.map(|file| real_path(file.path())).filter(|path| path.is_file());
    listing.paths().map(Path::to_owned).chain(stored).collect()
}

/// The lines that are meant, each with its number.
fn lines_in(path: &Path, is_meant: &dyn Fn(&[u8]) -> bool) -> io::Result<Vec<(u64, Vec<u8>)>> {
    let mut found = Vec::new();
    for (number, line) in (1..).zip(BufReader::new(File::open(path)?).split(b'\n')) {
        let line = line?;
        if is_meant(&line) {
            found.push((number, line));
        }
    }
    Ok(found)
}

/// A word such as `assistant` would be overwritten in every session, and leave none readable.
fn refuse_reshaping(line: &[u8], sieve: &Sieve) -> Result<()> {
    let is_alike = match (Line::parse(line), Line::parse(&sieve.blanked(line))) {
        (Line::Header(before), Line::Header(after)) => {
            (before.id, before.version) == (after.id, after.version)
        }
        (Line::Entry(before), Line::Entry(after)) => {
            let shape = |entry: &pifold_session::Entry| {
                let message =
                    entry.message().map(|message| (discriminant(&message.role), message.calls().count()));
                (entry.id.clone(), entry.parent.clone(), discriminant(&entry.body), message)
            };
            shape(&before) == shape(&after)
        }
        (before, after) => discriminant(&before) == discriminant(&after),
    };
    ensure!(
        is_alike,
        "the text is part of how Pi writes a session, such as an id or a role; give more of it"
    );
    Ok(())
}
