//! What can go wrong in the daemon, or on the way to it.

use std::io;
use std::path::PathBuf;

/// Why a request was not answered.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The store refused.
    #[error(transparent)]
    Store(#[from] pifold_store::Error),
    /// The keyword index is unusable.
    #[error("{0}; `pifold stop` has it checked, and rebuilt if need be")]
    Index(#[from] pifold_search::Error),
    /// The socket, or its folder, is unusable.
    #[error("cannot use the socket {}: {cause}", path.display())]
    Socket {
        /// The socket.
        path: PathBuf,
        /// The system's error.
        cause: io::Error,
    },
    /// No daemon could be had.
    #[error("cannot start the daemon: {0}")]
    Start(String),
    /// The daemon went away, or said something that this build cannot read.
    #[error("the daemon did not answer: {0}; try again, or run `pifold doctor`")]
    Lost(#[from] io::Error),
    /// The session's file lacks the entry that the request names, so the client must send the entries.
    #[error("the daemon does not have this session's latest entries")]
    NeedEntries,
    /// The request cannot be met, for the reason given.
    #[error("{0}")]
    Refused(String),
}

impl Error {
    /// A refusal that gives `reason`.
    pub fn refused(reason: impl std::fmt::Display) -> Self {
        Self::Refused(reason.to_string())
    }
}
