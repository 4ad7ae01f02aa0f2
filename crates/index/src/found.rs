//! What the command line is told of an entry.

use pifold_project::Projects;
use pifold_search::Snippet;
use pifold_session::{Entry, HashPrefix, SessionId};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::index::Index;
use crate::sessions::{Holder, StoredSession};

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
#[serde(rename_all = "camelCase")]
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
    /// The name that the person gave its session.
    pub session_name: String,
    /// The start of its session's first prompt.
    pub first_prompt: String,
    /// When its session began.
    pub started: String,
    /// When its session's last entry was written.
    pub updated: String,
    /// Its session's working directory.
    pub cwd: String,
    /// The root of its session's project.
    pub project: String,
    /// What that project is called.
    pub project_name: String,
    /// Whether its session's file is gone.
    pub deleted: bool,
    /// The machine that it belongs to, unless that is this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machine: Option<String>,
    /// The last generation of that file to have it, if it was rewritten without it. `line` is of that one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generation: Option<u32>,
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
    /// Whether it fits no better than the best hits for an unrelated question do.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub weak: bool,
}

/// An entry, and where it is.
#[derive(Debug, Serialize, Deserialize)]
pub struct Located {
    /// Its session's file.
    pub path: String,
    /// Its session's id.
    pub session: SessionId,
    /// Its line in that file, from 1.
    pub line: u64,
    /// As in [`Found`].
    pub generation: Option<u32>,
    /// The text of that line.
    pub text: String,
}

impl Found {
    pub(crate) fn new(
        session: &StoredSession,
        older_generation: Option<u32>,
        entry: &Entry,
        snippet: Snippet,
        projects: &Projects,
    ) -> Option<Self> {
        let message = entry.message()?;
        let tool = match message.result() {
            Some(result) => Some(result.tool.clone()),
            None => message.calls().next().map(|call| call.name.clone()),
        };
        let project = projects.of_file(session.file()).cloned().unwrap_or_default();
        Some(Self {
            path: session.path.to_string_lossy().into_owned(),
            line: entry.line,
            pointer: entry.content_hash().pointer(),
            session: session.id.0.clone(),
            session_name: session.about.name.clone(),
            first_prompt: session.about.first_prompt.clone(),
            started: session.about.started.clone(),
            updated: session.about.updated.clone(),
            cwd: session.about.cwd.clone(),
            project: project.root.to_string_lossy().into_owned(),
            project_name: project.name,
            deleted: session.is_deleted,
            machine: session.elsewhere.as_ref().map(|(machine, _)| machine.clone()),
            generation: older_generation,
            role: message.role.name().to_owned(),
            tool,
            time: entry.timestamp.clone(),
            snippet: snippet.text,
            marks: snippet.marks.iter().map(|mark| [mark.start, mark.end]).collect(),
            weak: false,
        })
    }
}

impl Located {
    /// The entry whose content hash starts with `prefix`, in any session.
    pub fn of(index: &Index, prefix: &HashPrefix) -> Result<Self, Error> {
        index.keywords.healing(Error::is_damage, || Self::attempt(index, prefix))
    }

    fn attempt(index: &Index, prefix: &HashPrefix) -> Result<Self, Error> {
        let partial = index.keywords.await_small_lag()?;
        let found = index.keywords.published()?.snapshot.starting_with(prefix)?;
        if found.first().map(|(hash, _)| hash) != found.last().map(|(hash, _)| hash) {
            return Err(Error::Refused(format!("several entries start with {prefix}; give more digits")));
        }
        let holders = index.sessions.holding(found.into_iter().map(|(_, origin)| origin));
        let Some(Holder { session, origin, older_generation }) = holders.into_iter().next() else {
            let hint = partial.as_deref().unwrap_or("`pifold index PATH` adds a session.");
            return Err(Error::Refused(format!("no stored session has an entry {prefix}. {hint}")));
        };
        let Some(bytes) = index.sessions.line(&session, origin) else {
            return Err(pifold_store::Error::Lost { path: session.path, line: origin.line }.into());
        };
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let path = session.path.to_string_lossy().into_owned();
        Ok(Self { path, session: session.id, line: origin.line, generation: older_generation, text })
    }
}
