//! `/fold resume`: the sessions that the person chooses from, and a look into one.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::path::PathBuf;

use foldhash::HashSet;
use pifold_fold::text::clip;
use pifold_search::{Query, said};
use pifold_session::{Entry, Message, Role};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::error::Error;
use crate::find::Find;
use crate::found::Found;
use crate::index::Index;
use crate::listed::Listed;
use crate::meaning::EmbedderChoice;
use crate::sessions::{Sessions, StoredSession};

/// More than a person looks through before they change the query.
const LISTED: usize = 50;
const TURNS_BEFORE: usize = 2;
const TURNS_AFTER: usize = 6;
const LAST_TURNS: usize = 8;
const TURN_WIDTH: usize = 2000;
/// More than Pi lets a tool print, since the match may be anywhere in a hit.
const HIT_WIDTH: usize = 64_000;

/// Which sessions to offer.
#[derive(Debug, Serialize, Deserialize, TS)]
pub struct Choosing {
    /// As it was typed. With none, the latest are offered.
    pub query: String,
    /// A folder of the one project to look in.
    pub project: Option<PathBuf>,
}

/// What is offered.
#[derive(Debug, Serialize, TS)]
pub struct SessionList {
    /// Those whose title matches, and then by their best hit.
    pub sessions: Vec<SessionChoice>,
    /// What the person should know about them.
    pub notes: Vec<String>,
}

/// One session.
#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SessionChoice {
    /// What to ask about it by.
    pub spot: Spot,
    /// Its name, or else the start of its first prompt.
    pub title: String,
    /// What its project is called.
    pub project: String,
    /// When its last entry was written.
    pub updated: String,
    /// Whether its file is gone.
    pub is_deleted: bool,
    /// The machine that it belongs to, unless that is this one.
    pub machine: Option<String>,
    /// The part of its best hit that matches, if it was found by one.
    pub snippet: String,
    /// As in [`Found`].
    pub marks: Vec<[usize; 2]>,
}

/// A stored session, and a place in it.
#[derive(Debug, Serialize, Deserialize, TS)]
pub struct Spot {
    /// The id in its header.
    pub session: String,
    /// Where its file is, or was.
    pub path: String,
    /// The line of a hit. With none, the end is meant.
    pub line: Option<u64>,
}

/// An entry, in a preview.
#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Turn {
    /// Such as `user`, or `tool bash`.
    pub who: String,
    /// What it says, or the start and the end of that.
    pub text: String,
    /// Whether it is the entry that was found.
    pub is_hit: bool,
}

impl Choosing {
    /// Searches, by meaning too if there is an `embedder`.
    pub fn run(&self, index: &Index, embedder: Option<&EmbedderChoice>) -> Result<SessionList, Error> {
        let all = match &self.project {
            Some(folder) => index.sessions.list_of(folder),
            None => index.sessions.list(),
        };
        let words: Vec<_> = self.query.split_whitespace().map(str::to_lowercase).collect();
        let titled = all.iter().filter(|listed| has_in_title(listed, &words));
        let mut sessions: Vec<_> =
            titled.take(LISTED).map(|listed| SessionChoice::of(listed, None)).collect();
        if all.is_empty() || Query::parse(&self.query).map_err(Error::refused)?.is_empty() {
            return Ok(SessionList { sessions, notes: Vec::new() });
        }

        let find = Find {
            query: self.query.clone(),
            project: self.project.clone(),
            limit: LISTED,
            per_session: Some(1),
            is_unfinished: true,
            ..Find::default()
        };
        let findings = find.run(index, embedder, &mut || true)?;
        let mut offered: HashSet<_> =
            sessions.iter().map(|it| (it.spot.session.clone(), it.spot.path.clone())).collect();
        for hit in findings.hits.into_iter().filter(|hit| hit.generation.is_none()) {
            let is_new = offered.insert((hit.session.clone(), hit.path.clone()));
            if is_new
                && let Some(listed) = all.iter().find(|it| it.session == hit.session && it.path == hit.path)
            {
                sessions.push(SessionChoice::of(listed, Some(hit)));
            }
        }
        sessions.truncate(LISTED);
        Ok(SessionList { sessions, notes: findings.notes })
    }
}

fn title_of(listed: &Listed) -> &str {
    if listed.name.is_empty() { &listed.first_prompt } else { &listed.name }
}

/// The index has neither names nor ids.
fn has_in_title(listed: &Listed, words: &[String]) -> bool {
    let title = format!("{} {}", title_of(listed), listed.project_name).to_lowercase();
    words.iter().all(|word| title.contains(word) || (word.len() >= 8 && listed.session.starts_with(word)))
}

impl SessionChoice {
    fn of(listed: &Listed, hit: Option<Found>) -> Self {
        let line = hit.as_ref().map(|hit| hit.line);
        let (snippet, marks) = hit.map(|hit| (hit.snippet, hit.marks)).unwrap_or_default();
        Self {
            spot: Spot { session: listed.session.clone(), path: listed.path.clone(), line },
            title: title_of(listed).to_owned(),
            project: listed.project_name.clone(),
            updated: listed.updated.clone(),
            is_deleted: listed.deleted,
            machine: listed.machine.clone(),
            snippet,
            marks,
        }
    }
}

impl Spot {
    /// The session that it is in.
    pub fn session(&self, sessions: &Sessions) -> Result<StoredSession, Error> {
        let is_it = |it: &StoredSession| it.id.0 == self.session && it.path.to_string_lossy() == self.path;
        let found = sessions.all().into_iter().find(is_it);
        found.ok_or_else(|| pifold_store::Error::Unknown(self.session.clone()).into())
    }

    /// What was said around it.
    pub fn preview(&self, sessions: &Sessions) -> Result<Vec<Turn>, Error> {
        let (mut before, mut rest) = (VecDeque::<Entry>::new(), Vec::new());
        let kept = if self.line.is_some() { TURNS_BEFORE } else { LAST_TURNS };
        let _ = sessions.scan(self.session(sessions)?.key, |entry| {
            if Some(entry.line) != self.line && !entry.message().is_some_and(Turn::is_talk) {
                return ControlFlow::Continue(());
            }
            if self.line.is_some_and(|line| entry.line >= line) {
                rest.push(entry);
            } else {
                before.push_back(entry);
                before.drain(..before.len().saturating_sub(kept));
            }
            if rest.len() > TURNS_AFTER { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let turn = |entry: &Entry| Some(Turn::of(entry.message()?, Some(entry.line) == self.line));
        Ok(before.iter().chain(&rest).filter_map(turn).collect())
    }
}

impl Turn {
    /// A hit is shown with its calls, which may be what matches.
    pub fn of(message: &Message, is_hit: bool) -> Self {
        let text = if Self::is_talk(message) && !is_hit { message.prose() } else { said(message) };
        let room = if is_hit { HIT_WIDTH } else { TURN_WIDTH };
        let text = clip::head_and_tail(text.trim(), room, clip::GAP).into_owned();
        Self { who: message.role.describe(), text, is_hit }
    }

    /// Whether `message` has words of the person's or the agent's.
    pub fn is_talk(message: &Message) -> bool {
        matches!(message.role, Role::User | Role::Assistant(_))
            && message.texts().any(|text| !text.trim().is_empty())
    }
}
