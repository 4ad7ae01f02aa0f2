//! Why an exchange did not get to its end.

/// What it had done until then stays done.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The store refused.
    #[error(transparent)]
    Store(#[from] pifold_store::Error),
    /// There is no network, or the drive is not mounted.
    #[error("cannot reach {remote}: {cause}")]
    Unreachable {
        /// The remote.
        remote: String,
        /// What the system said.
        cause: String,
    },
    /// An object is there, and the system does not give its bytes.
    #[error("cannot read {object}: {cause}")]
    Unreadable {
        /// Its path.
        object: String,
        /// What the system said.
        cause: String,
    },
    /// No key of the remote opens with the passphrase.
    #[error("wrong key: {0} was set up with another passphrase; nothing was changed")]
    WrongKey(String),
    /// It was asked to stop.
    #[error("the sync was stopped; run it again to go on from here")]
    Stopped,
    /// Anything else, in words that say what to do.
    #[error("{0}")]
    Refused(String),
}
