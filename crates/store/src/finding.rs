//! What a check of the store can find.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use pifold_log::Damage;
use pifold_session::SessionId;

use crate::{FileId, StoredFile};

/// Something that is not as it should be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    /// Bytes in `log/` are not as they were written.
    Bytes(Damage),
    /// Lines of a file cannot be read.
    Lines {
        /// The file.
        subject: Subject,
        /// Its generation.
        generation: u32,
        /// The lines, from 1.
        lines: RangeInclusive<u64>,
    },
    /// Nothing is left of some generations of a file.
    Generations {
        /// The file.
        subject: Subject,
        /// Their numbers.
        numbers: RangeInclusive<u32>,
    },
    /// The records of a file contradict themselves or one another.
    Chain {
        /// The file.
        subject: Subject,
        /// Its generation.
        generation: u32,
    },
    /// The log has lines of a file, but no record of what file it is.
    Nameless(FileId),
    /// A session file is not what the store has.
    Source {
        /// The file.
        subject: Subject,
        /// How it differs.
        difference: Difference,
    },
    /// The catalog cannot be read.
    CatalogUnreadable,
    /// The catalog says something of a file that the log does not bear out.
    CatalogRow(PathBuf),
}

/// The file that a finding is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subject {
    /// Its lasting name.
    pub file: FileId,
    /// Its session.
    pub session: SessionId,
    /// Where it is, or last was.
    pub path: PathBuf,
}

/// How a session file differs from the store's copy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Difference {
    /// It has this many more bytes at its end.
    Longer(u64),
    /// It does not start with the stored bytes.
    Changed,
    /// It cannot be read, for this reason.
    Unreadable(String),
}

impl Finding {
    /// False for the one finding that is no fault: a write that is under way, or that a crash cut short.
    pub fn is_fault(&self) -> bool {
        !matches!(self, Self::Bytes(damage) if !damage.is_fault())
    }

    /// The file that it is about, where that is known.
    pub fn subject(&self) -> Option<&Subject> {
        match self {
            Self::Lines { subject, .. }
            | Self::Generations { subject, .. }
            | Self::Chain { subject, .. }
            | Self::Source { subject, .. } => Some(subject),
            Self::Bytes(_) | Self::Nameless(_) | Self::CatalogUnreadable | Self::CatalogRow(_) => None,
        }
    }
}

impl From<&StoredFile> for Subject {
    fn from(file: &StoredFile) -> Self {
        Self { file: file.id(), session: file.session(), path: file.path().to_owned() }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Subject { session, path, .. }) = self.subject() {
            write!(f, "{} (session {session}): ", path.display())?;
        }
        match self {
            Self::Bytes(damage) => damage.fmt(f),
            Self::Lines { generation, lines, .. } => {
                write!(f, "lost {} of generation {generation}", numbered("line", lines))
            }
            Self::Generations { numbers, .. } => write!(f, "lost all of {}", numbered("generation", numbers)),
            Self::Chain { generation, .. } => {
                write!(f, "the hash chain of generation {generation} is broken")
            }
            Self::Nameless(file) => write!(f, "the log has lines of the file {file}, but not its name"),
            Self::Source { difference, .. } => match difference {
                Difference::Longer(bytes) => write!(f, "the file has {bytes} bytes that are not stored yet"),
                Difference::Changed => write!(f, "the file differs from the stored copy"),
                Difference::Unreadable(why) => write!(f, "the file cannot be read: {why}"),
            },
            Self::CatalogUnreadable => write!(f, "derived/catalog is damaged"),
            Self::CatalogRow(path) => {
                write!(f, "derived/catalog disagrees with the log about {}", path.display())
            }
        }
    }
}

fn numbered<N: fmt::Display + PartialEq>(noun: &str, range: &RangeInclusive<N>) -> String {
    let (first, last) = (range.start(), range.end());
    if first == last { format!("{noun} {first}") } else { format!("{noun}s {first} to {last}") }
}
