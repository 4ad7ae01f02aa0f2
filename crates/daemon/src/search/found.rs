//! What the command line is told of an entry.

use pifold_search::Snippet;
use pifold_session::{Entry, HashPrefix};
use serde::{Deserialize, Serialize};

use super::{Place, Projects, await_small_lag, published};
use crate::Error;
use crate::daemon::Daemon;

/// The result of a search.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    /// The best first.
    pub hits: Vec<Found>,
    /// What the person should know about them, such as that the index is not complete.
    pub notes: Vec<String>,
}

/// A hit.
#[derive(Debug, Serialize, Deserialize)]
pub struct Found {
    /// Its session's file. Of several that share the entry, the oldest that still exists.
    pub path: String,
    /// Its line there, from 1.
    pub line: u64,
    /// Its content hash, such as `@3fa9c01b2d`.
    #[serde(rename = "ref")]
    pub pointer: String,
    /// Its session's id.
    pub session: String,
    /// Its session's working directory.
    pub cwd: String,
    /// The root of that directory's project.
    pub project: String,
    /// Whether its session's file is gone.
    pub deleted: bool,
    /// Who it is from.
    pub role: String,
    /// The tool that it answers for, or the first that it calls.
    pub tool: Option<String>,
    /// When it was written.
    pub time: String,
    /// The part of it that matches, on one line.
    pub snippet: String,
    /// The matches in `snippet`, each from its first byte to the one after its last.
    pub marks: Vec<[usize; 2]>,
}

/// An entry, and where it is.
#[derive(Debug, Serialize, Deserialize)]
pub struct Located {
    /// Its session's file.
    pub path: String,
    /// Its line there, from 1.
    pub line: u64,
    /// The text of that line.
    pub text: String,
}

impl Found {
    pub(super) fn new(
        place: &Place,
        entry: &Entry,
        snippet: Snippet,
        projects: &mut Projects,
    ) -> Option<Self> {
        let message = entry.message()?;
        Some(Self {
            path: place.path.to_string_lossy().into_owned(),
            line: entry.line,
            pointer: entry.content_hash().pointer(),
            session: place.session.0.clone(),
            cwd: place.about.cwd.clone(),
            project: projects.root(&place.about.cwd).to_string_lossy().into_owned(),
            deleted: place.is_deleted,
            role: message.role.name().to_owned(),
            tool: message
                .result()
                .map(|result| &result.tool)
                .or(message.calls().map(|call| &call.name).next())
                .cloned(),
            time: entry.timestamp.clone(),
            snippet: snippet.text,
            marks: snippet.marks.iter().map(|mark| [mark.start, mark.end]).collect(),
        })
    }
}

impl Located {
    pub(super) fn of(daemon: &Daemon, prefix: &HashPrefix) -> Result<Self, Error> {
        let partial = await_small_lag(daemon)?;
        let found = published(daemon)?.snapshot.starting_with(prefix)?;
        if found.first().map(|(hash, _)| hash) != found.last().map(|(hash, _)| hash) {
            return Err(Error::refused(format_args!(
                "several entries start with {prefix}; give more digits"
            )));
        }
        let places = Place::each(daemon, found.into_iter().map(|(_, origin)| origin));
        let Some((place, origin)) = places.first() else {
            let hint = partial.unwrap_or_else(|| "`pifold index PATH` adds a session.".to_owned());
            return Err(Error::refused(format_args!("no stored session has an entry {prefix}. {hint}")));
        };
        let lost = || pifold_store::Error::Lost { path: place.path.clone(), line: origin.line };
        let text = String::from_utf8_lossy(&place.line(daemon, *origin).ok_or_else(lost)?).into_owned();
        Ok(Self { path: place.path.to_string_lossy().into_owned(), line: origin.line, text })
    }
}
