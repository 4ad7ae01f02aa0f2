//! Why a file was not taken in: whether that may pass, and whether the person must hear of it.

use std::io::{self, ErrorKind};
use std::path::Path;

use pifold_session::Error;
use pifold_store::{Stat, starts_in_mid_session};

pub(crate) struct Trouble {
    pub message: String,
    /// Whether reading failed, and not what was read. The same file may then do better next time.
    pub is_unread: bool,
    /// Whether that may well be soon.
    pub may_pass: bool,
    /// Whether a session is going unstored. Folders of sessions have other files too.
    pub is_a_loss: bool,
}

impl Trouble {
    /// `was_stored` says whether the store has a session at this path.
    pub fn of(path: &Path, stat: Stat, cause: &Error, was_stored: bool) -> Self {
        let mut trouble = Self {
            message: format!("{}: {cause}", path.display()),
            is_unread: false,
            may_pass: false,
            is_a_loss: was_stored && stat.bytes > 0,
        };
        match cause {
            Error::Io(cause) => {
                let is_named_as_one = path.extension().is_some_and(|ending| ending == "jsonl");
                trouble.is_unread = true;
                trouble.may_pass = may_pass(cause);
                trouble.is_a_loss = (was_stored || is_named_as_one) && cause.kind() != ErrorKind::NotFound;
            }
            Error::NoHeader { .. } if starts_in_mid_session(path) => {
                trouble.message += "; it seems to have been deleted while Pi had it open";
                trouble.is_a_loss = true;
            }
            Error::NoHeader { .. } | Error::NoEntries => {}
        }
        trouble
    }
}

/// Whether the same call may succeed with nothing changed.
pub(crate) fn may_pass(cause: &io::Error) -> bool {
    let is_lasting =
        matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::PermissionDenied);
    !is_lasting
}
