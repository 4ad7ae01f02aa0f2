//! What can be wrong with a file, and with a line of it.

use serde::{Deserialize, Serialize};

use crate::line::LINE_LIMIT_BYTES;

/// Why a file cannot be read as a session at all.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The bytes could not be had.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// No line holds JSON.
    #[error(
        "not a Pi session: from line 1 on, no line holds one JSON object, in UTF-8 and ended by LF or CRLF"
    )]
    NoEntries,
    /// The first JSON line is something other than a session header.
    #[error("not a Pi session: line {line} should be a header, {{\"type\":\"session\",\"id\":…}}")]
    NoHeader {
        /// The line, from 1.
        line: u64,
    },
}

/// Why one line is skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum Flaw {
    /// Most often a line that a crash tore.
    #[error("is not valid JSON")]
    InvalidJson,
    /// A number, a list, or an object with no `type`.
    #[error("is JSON, but not an entry")]
    NotAnEntry,
    /// Longer than [`LINE_LIMIT_BYTES`].
    #[error("is over the limit of {} MiB", LINE_LIMIT_BYTES >> 20)]
    TooLong,
}

/// A line that was skipped. The rest of the file is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[error("line {line} {flaw}, and is skipped")]
pub struct Warning {
    /// The line, from 1.
    pub line: u64,
    /// What is wrong with it.
    pub flaw: Flaw,
}
