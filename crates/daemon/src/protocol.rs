//! What goes over the socket: one line of JSON for the request, then lines of progress, then one reply.
//!
//! `hello` and `stop` are answered whatever `v` is, and never change, so that any build can replace any other.

use std::path::PathBuf;

use pifold_fold::Command;
use pifold_history::{Spending, Stats, Why};
use pifold_hooks::{BranchSummary, Decide, Heard, HookAnswer, Incident, Leave, Verdict};
use pifold_index::{Find, Findings, Listed, Located, MeaningStatus, SessionList, Turn};
use pifold_recall::{Handoff, HitList, Recalled};
use pifold_session::SessionId;
use pifold_settings::{AgentFolder, Caller};
use pifold_store::{FileId, Reimport};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use ts_rs::TS;

use crate::choose::ChooseRequest;
use crate::error::Error;
use crate::identity::Identity;
use crate::live::Feed;
use crate::scrub::Scrub;
use crate::status::{BranchStatus, Status};
use crate::sync::{SyncProgress, SyncRequest};
use crate::upkeep::Repaired;
use crate::watcher::{IntakeReport, IntakeRequest};

/// Rises when a request or a reply changes in a way that an older client would misread.
pub const VERSION: u32 = 1;

/// The longest request: a line of a session at its own limit, and room to spare.
pub const REQUEST_LIMIT_BYTES: usize = pifold_session::LINE_LIMIT_BYTES + (16 << 20);

#[derive(Serialize, Deserialize)]
pub(crate) struct Envelope<R> {
    pub v: u32,
    pub request: R,
}

/// What a client can ask. The extension's types leave out what only the command line asks.
#[derive(Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    /// Who is there?
    #[ts(skip)]
    Hello,
    /// Finish, and leave.
    #[ts(skip)]
    Stop,
    /// This agent folder uses the store too.
    #[ts(skip)]
    Join(AgentFolder),
    /// Pi has opened a session.
    Open(Open),
    /// Here are entries that are in no file.
    Feed(Feed),
    /// What should change in the context?
    Decide(Decide),
    /// An advisor has answered.
    Advise(Heard),
    /// What should be said of the branch that the person leaves?
    Leave(Leave),
    /// What do these words after `/fold threshold` mean?
    ParseThreshold(String),
    /// How does the last cut differ from the one before?
    Diff(Caller),
    /// The agent called `fold_recall`.
    Recall(Recall),
    /// What should a new session open with, to go on from this one?
    Handoff(HandoffRequest),
    /// The person is choosing a hit or a session.
    Choose(ChooseRequest),
    /// How do things stand?
    Status(StatusRequest),
    /// Take files in.
    #[ts(skip)]
    Intake(IntakeRequest),
    /// Find entries.
    #[ts(skip)]
    Search(SearchRequest),
    /// Which edits wrote these lines?
    #[ts(skip)]
    Why(Why),
    /// What did the sessions cost?
    #[ts(skip)]
    Stats(Stats),
    /// Steer the search by meaning.
    #[ts(skip)]
    Semantic(SemanticRequest),
    /// Turn the search by meaning on or off, in the settings.
    SwitchSemantic(bool),
    /// Mend or erase.
    #[ts(skip)]
    Upkeep(UpkeepRequest),
    /// Exchange sessions with other machines.
    #[ts(skip)]
    Sync(SyncRequest),
}

/// A session that Pi has just opened, so that the daemon can read it before it is needed.
#[derive(Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Open {
    /// The session.
    pub caller: Caller,
    /// Whether a person is there, and Pi may use the network.
    pub may_download: bool,
}

/// A call of `fold_recall`.
#[derive(Debug, Serialize, Deserialize, TS)]
pub struct Recall {
    /// The session that makes it.
    pub caller: Caller,
    /// As the model wrote them.
    #[ts(type = "unknown")]
    pub arguments: Value,
}

/// `/fold handoff`.
#[derive(Debug, Serialize, Deserialize, TS)]
pub struct HandoffRequest {
    /// The session that is handed over.
    pub caller: Caller,
    /// What the new one is for, if the person has said.
    pub task: String,
}

/// What to report on.
#[derive(Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum StatusRequest {
    /// The store and its indexes.
    #[ts(skip)]
    Store,
    /// The stored sessions.
    #[ts(skip)]
    Sessions,
    /// Those of one project: an absolute folder in it, or its name.
    #[ts(skip)]
    SessionsOf(PathBuf),
    /// What the person may be waiting for, in a few words.
    Work,
    /// The caller's branch, and the store.
    Branch(Box<Caller>),
    /// The caller's decisions and their reasons.
    Incident(Box<Caller>),
}

/// What to find.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum SearchRequest {
    /// The entries that match.
    Find(Find),
    /// The entry whose content hash starts with these digits.
    Locate(String),
}

/// What to do about the search by meaning.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum SemanticRequest {
    /// Embed all that is stored, on every core.
    Complete {
        /// Whether the model may be downloaded.
        may_download: bool,
    },
}

/// What to do to the store.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum UpkeepRequest {
    /// Mend it.
    Repair,
    /// Erase these files from the log and from every cache.
    Forget(Vec<FileId>, Reimport),
    /// Let this forgotten session be taken in again.
    Pardon(SessionId),
    /// Take a text out, and keep it out.
    Scrub(Scrub),
    /// Erase the fingerprints with these salts.
    WithdrawScrubs(Vec<[u8; 16]>),
}

/// What a request comes to. Only the inner value is sent, since the client knows what it asked for.
#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Answer {
    Done(()),
    Identity(Identity),
    Hook(HookAnswer),
    Verdict(Verdict),
    BranchSummary(Option<BranchSummary>),
    Command(Command),
    Text(Option<String>),
    Recalled(Recalled),
    Handoff(Handoff),
    Hits(HitList),
    Choices(SessionList),
    Turns(Vec<Turn>),
    Path(PathBuf),
    Status(Status),
    Sessions(Vec<Listed>),
    BranchStatus(BranchStatus),
    Incident(Incident),
    Intake(IntakeReport),
    Findings(Findings),
    Located(Located),
    Why(pifold_history::Answer),
    Spending(Spending),
    Meaning(MeaningStatus),
    Repaired(Repaired),
    Synced(pifold_sync::Report),
}

/// How a long request is getting on.
#[derive(Serialize, Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub(crate) enum Progress {
    /// Sending this shows whether the client is still there.
    Searching,
    Intake {
        left_bytes: u64,
    },
    Sync(SyncProgress),
    Embedding(MeaningStatus),
}

/// A line from the daemon.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Reply<T> {
    Progress(Progress),
    Ok(T),
    Error(Failure),
}

#[derive(Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Failure {
    pub kind: FailureKind,
    pub message: String,
}

#[derive(Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) enum FailureKind {
    NeedEntries,
    Refused,
    /// The client is of another build, and should connect anew.
    Version,
}

impl Request {
    /// The session that the Pi which asks this is working in.
    pub(crate) fn working_session(&self) -> Option<&Caller> {
        match self {
            Self::Open(open) => Some(&open.caller),
            Self::Decide(decide) => Some(&decide.caller),
            _ => None,
        }
    }

    /// Reads a request's line.
    pub fn parse(line: &[u8]) -> Result<Self, Rejection> {
        if line.len() > REQUEST_LIMIT_BYTES {
            return Err(Rejection::TooLong);
        }
        let envelope: Envelope<&RawValue> = serde_json::from_slice(line)?;
        match serde_json::from_str(envelope.request.get()) {
            Ok(lasting @ (Self::Hello | Self::Stop)) => Ok(lasting),
            _ if envelope.v != VERSION => Err(Rejection::Version(envelope.v)),
            request => Ok(request?),
        }
    }
}

/// Why a line is no request.
#[derive(Debug, thiserror::Error)]
pub enum Rejection {
    /// It is longer than [`REQUEST_LIMIT_BYTES`].
    #[error("the request is over the limit of {} MiB", REQUEST_LIMIT_BYTES >> 20)]
    TooLong,
    /// It is in another version of the protocol.
    #[error("the daemon speaks protocol {VERSION}, not {0}; restart Pi, or run `pifold stop`")]
    Version(u32),
    /// It is malformed.
    #[error("malformed request: {0}")]
    Malformed(#[from] serde_json::Error),
}

impl From<Rejection> for Reply<Answer> {
    fn from(rejection: Rejection) -> Self {
        let is_version = matches!(rejection, Rejection::Version(_));
        let kind = if is_version { FailureKind::Version } else { FailureKind::Refused };
        Self::Error(Failure { kind, message: rejection.to_string() })
    }
}

impl From<Error> for Reply<Answer> {
    fn from(error: Error) -> Self {
        let needs_entries = matches!(error, Error::NeedEntries);
        let kind = if needs_entries { FailureKind::NeedEntries } else { FailureKind::Refused };
        Self::Error(Failure { kind, message: error.to_string() })
    }
}
