//! What an exchange did.

use serde::{Deserialize, Serialize};

use crate::name::Name;

/// Sizes are those on the remote.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// The remote.
    pub remote: String,
    /// Whether it was empty, and has been set up.
    #[serde(rename = "setUp")]
    pub is_new_remote: bool,
    /// The sessions of which something was sent.
    pub sent_sessions: usize,
    /// All that was written.
    pub sent_bytes: u64,
    /// The sessions of which something was taken in.
    pub received_sessions: usize,
    /// All that was read.
    pub received_bytes: u64,
    /// The sessions that were erased here, because another machine had forgotten them.
    pub forgotten_sessions: usize,
    /// The scrubs of other machines that were carried out here.
    pub scrubs: usize,
    /// The packs that were taken off the remote, because they held what was forgotten or scrubbed.
    pub cleaned_packs: usize,
    /// The sessions of which the remote has later lines, but not yet those before them.
    pub waiting_sessions: usize,
    /// Whether this store turned out to be a copy or an older state of one that had synced, and is a new machine now.
    #[serde(rename = "newMachine")]
    pub is_new_machine: bool,
    /// What was passed over.
    pub skipped: Vec<Skipped>,
}

/// An object of the remote, or a stored file, that could not be used.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skipped {
    /// Its name.
    pub name: String,
    /// Why.
    pub reason: String,
}

impl Skipped {
    pub(crate) fn stranger(name: String) -> Self {
        // Dropbox and Syncthing add to the name of a file that they have copied.
        let is_copy = name.split([' ', '.']).next().and_then(Name::parse).is_some();
        let reason = if is_copy {
            "it is a copy that another program made, and no forget or scrub reaches it; delete it"
        } else {
            "pifold did not write it; move it elsewhere"
        };
        Self { name, reason: reason.to_owned() }
    }
}

impl Report {
    pub(crate) fn skip(&mut self, name: impl ToString, reason: impl ToString) {
        let skipped = Skipped { name: name.to_string(), reason: reason.to_string() };
        if !self.skipped.contains(&skipped) {
            self.skipped.push(skipped);
        }
    }
}
