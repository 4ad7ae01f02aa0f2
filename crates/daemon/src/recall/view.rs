//! The caller's own session, copied out so that a slow search never holds up a cut.

use std::str::FromStr;
use std::sync::Arc;

use pifold_fold::History;
use pifold_session::{Entry, Position};

use super::SessionIndex;
use super::seen::{Seen, Shown, Whence};
use crate::Error;
use crate::daemon::Daemon;
use crate::live::Live;
use crate::protocol::Caller;
use crate::search::ForeignEdits;
use crate::settings::AgentScope;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Scope {
    Branch,
    Session,
    Project,
    All,
}

pub(super) struct View {
    /// By position.
    pub branch: Vec<Seen>,
    /// The entries of the other branches, in the file's order.
    pub aside: Vec<Seen>,
    pub index: SessionIndex,
}

impl View {
    pub fn of(daemon: &Daemon, caller: &Caller) -> Result<Self, Error> {
        daemon.live.with(caller, |live| Self::copy(live))
    }

    fn copy(live: &Live) -> Self {
        let history = live.fold.history();
        let branch = Position::FIRST.until(history.end()).filter_map(|at| on_branch(history, at)).collect();
        let mut edits = ForeignEdits::default();
        live.session.entries().iter().for_each(|entry| edits.absorb(entry));
        let is_aside = |entry: &&Arc<Entry>| {
            let namesake = history.branch().slot(&entry.id);
            entry.message().is_some() && namesake.is_none_or(|slot| !Arc::ptr_eq(&slot.entry, entry))
        };
        let aside = live.session.entries().iter().filter(is_aside).map(|entry| {
            let is_shown = entry.message().is_some_and(|message| message.is_sent()) && !edits.touch(entry);
            let shown = if is_shown { Shown::Original } else { Shown::Hidden };
            Seen { entry: entry.clone(), whence: Whence::OtherBranch, shown }
        });
        Self { branch, aside: aside.collect(), index: live.index.clone() }
    }

    /// The branch first.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Seen> {
        self.branch.iter().chain(&self.aside)
    }
}

fn on_branch(history: &History, at: Position) -> Option<Seen> {
    let entry = history.branch().at(at)?.clone();
    let shown = match history.visible(at) {
        Some(visible) if std::ptr::eq(visible, entry.message()?) => Shown::Original,
        Some(replacement) => Shown::Changed(Arc::new(replacement.clone())),
        None => Shown::Hidden,
    };
    Some(Seen { entry, whence: Whence::Branch(at), shown })
}

impl Scope {
    /// The widest that the settings allow.
    pub fn cap(daemon: &Daemon) -> Self {
        match daemon.settings().agent_scope {
            AgentScope::Session => Self::Session,
            AgentScope::Project => Self::Project,
            AgentScope::All => Self::All,
        }
    }

    pub fn place(self) -> &'static str {
        match self {
            Self::Branch => "on this branch",
            Self::Session => "in this session",
            Self::Project => "in this project",
            Self::All => "in all sessions",
        }
    }
}

impl FromStr for Scope {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.to_lowercase().trim_start_matches("this ") {
            "branch" => Ok(Self::Branch),
            "session" => Ok(Self::Session),
            "project" => Ok(Self::Project),
            "all" | "everything" => Ok(Self::All),
            _ => Err(format!("`scope` is branch, session, project or all, not {text:.40}")),
        }
    }
}
