//! What a replay says of one decision.

use std::fmt;

use pifold_fold::Record;
use pifold_session::EntryId;
use serde::Serialize;

use crate::Kind;

/// One decision in a session, and whether it came out the same again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Finding {
    /// What was decided.
    pub kind: Kind,
    /// For a cut, its number on its branch, from 1.
    pub cut: Option<usize>,
    /// The `N` of the last `#N` before it, or 0.
    pub after: usize,
    /// The line of the file on which it starts.
    pub line: u64,
    /// The last of its entries.
    #[serde(rename = "id")]
    pub entry: EntryId,
    /// Whether it lies on the branch that Pi opens.
    pub on_last_branch: bool,
    /// How it compares.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// Whether a scrub has changed it or its history. It held until then, and nothing has changed since. Its
    /// verdict is [`Verdict::MissingSource`].
    pub scrubbed: bool,
    /// What pifold recorded of it.
    pub record: Option<Record>,
}

/// How a decision compares with its recomputation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "verdict", content = "altered", rename_all = "camelCase")]
pub enum Verdict {
    /// The same bytes.
    Identical,
    /// Something was changed since.
    Differs(Altered),
    /// Another version of the fold made it. Both of its hashes hold.
    OtherVersion,
    /// What it was made from is not all in this file. Either it summarises a branch that a fork left behind, and
    /// the hash of its text holds; or it was [scrubbed](Finding::scrubbed).
    MissingSource,
    /// Pi or another extension made it.
    Foreign,
}

/// The part of a decision that no longer agrees with the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Altered {
    /// The entries that it was made from.
    History,
    /// The summary, the first kept entry, or the text that replaces a result.
    Output,
    /// The record itself: it does not parse, or the fold decides otherwise from its parameters.
    Record,
}

impl Finding {
    /// Whether something was changed since the decision was made.
    pub fn differs(&self) -> bool {
        matches!(self.verdict, Verdict::Differs(_))
    }

    /// Such as `cut 3 after #120`.
    pub fn subject(&self) -> String {
        let what = match (self.kind, self.cut) {
            (Kind::Cut, Some(number)) => format!("cut {number}"),
            (Kind::Cut, None) => "cut".to_owned(),
            (Kind::Prune, _) if self.verdict == Verdict::Foreign => "edit".to_owned(),
            (Kind::Prune, _) => "prune".to_owned(),
            (Kind::BranchSummary, _) => "branch summary".to_owned(),
        };
        format!("{what} after #{}", self.after)
    }

    /// The verdict, in words.
    pub fn outcome(&self) -> String {
        match (self.verdict, self.kind) {
            (Verdict::Identical, _) => "identical",
            (Verdict::Differs(Altered::History), _) => "differs: the history before it was altered",
            (Verdict::Differs(Altered::Output), Kind::Prune) => "differs: its edits were altered",
            (Verdict::Differs(Altered::Output), _) => "differs: its summary was altered",
            (Verdict::Differs(Altered::Record), _) => "differs: its record was altered",
            (Verdict::OtherVersion, _) => {
                let version = self.record.as_ref().map_or(0, |record| record.fold);
                return format!("made by version {version} of pifold's rules; its hashes hold");
            }
            (Verdict::MissingSource, _) if self.scrubbed => {
                "scrubbed: it held until then, and is unchanged since"
            }
            (Verdict::MissingSource, _) => {
                "missing its source: the branch that it sums up is not in this file"
            }
            (Verdict::Foreign, _) => "not pifold's",
        }
        .to_owned()
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, {}: {}", self.line, self.subject(), self.outcome())
    }
}
