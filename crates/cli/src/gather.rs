//! Many sessions, one at a time. A bad one is named, and the rest go on.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use pifold_settings::Config;
use pifold_store::Archive;
use walkdir::WalkDir;

use crate::source::Source;
use crate::terminal::{self, counted};

type Sources<'a> = Box<dyn Iterator<Item = Result<Source>> + 'a>;

/// Whether `names` can stand for more than one session.
pub fn is_many(names: &[PathBuf]) -> bool {
    names.len() > 1 || names.iter().any(|name| name.is_dir())
}

/// The sessions that `names` stand for: files, ids, names, and the files anywhere below folders. None stands for
/// this project's latest.
pub fn named<'a>(config: &'a Config, names: &'a [PathBuf]) -> impl Iterator<Item = Result<Source>> {
    let latest = if names.is_empty() { Some(Source::open_or_latest(config, None)) } else { None };
    latest.into_iter().chain(names.iter().flat_map(move |name| -> Sources<'a> {
        if name.is_dir() { below(config, name) } else { Box::new([Source::open(config, name)].into_iter()) }
    }))
}

fn below<'a>(config: &'a Config, folder: &Path) -> Sources<'a> {
    let is_other_jsonl = |error: &anyhow::Error| {
        error.downcast_ref().is_some_and(|error| !matches!(error, pifold_session::Error::Io(_)))
    };
    Box::new(WalkDir::new(folder).sort_by_file_name().into_iter().filter_map(move |found| {
        let path = match found {
            Ok(found) => found.into_path(),
            Err(error) => return Some(Err(error.into())),
        };
        let is_candidate = path.extension().is_some_and(|extension| extension == "jsonl") && path.is_file();
        if !is_candidate {
            return None;
        }
        match Source::open(config, &path) {
            Err(error) if is_other_jsonl(&error) => None,
            source => Some(source),
        }
    }))
}

/// Every session in the store.
pub fn stored(archive: &Archive) -> impl Iterator<Item = Result<Source>> {
    archive
        .files()
        .filter(|file| !archive.is_spare(file))
        .map(|file| Ok(Source { path: archive.address_of(file), session: archive.session(file, None)? }))
}

/// How many sessions could be read, and how many could not.
pub struct Count {
    pub read: usize,
    unread: usize,
}

/// Calls `visit` with each of `sources` that can be read. It is an error if none can.
pub fn each(
    sources: impl Iterator<Item = Result<Source>>,
    mut visit: impl FnMut(Source) -> Result<()>,
) -> Result<Count> {
    let mut count = Count { read: 0, unread: 0 };
    let mut sources = sources.peekable();
    while let Some(source) = sources.next() {
        match source {
            Ok(source) => {
                count.read += 1;
                visit(source)?;
            }
            Err(error) if count.read == 0 && sources.peek().is_none() => return Err(error),
            Err(error) => {
                count.unread += 1;
                terminal::notice(format_args!("{error:#}"));
            }
        }
    }
    if count.read == 0 {
        bail!("found no Pi session there; Pi keeps its own in ~/.pi/agent/sessions");
    }
    Ok(count)
}

impl Count {
    /// Fails if any session was passed over.
    pub fn finish(&self) -> Result<()> {
        ensure!(self.unread == 0, "{} could not be read", counted(self.unread, "session"));
        Ok(())
    }
}
