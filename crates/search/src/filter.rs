//! Which entries a search may return.

use foldhash::HashSet;
use pifold_session::{Entry, Message, unix_secs};

use crate::{FileKey, text};

/// Conditions that must all hold. The default admits everything.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// The files to look in, if not all.
    pub files: Option<HashSet<FileKey>>,
    /// Any of these roles, as [`pifold_session::Role::name`] spells them, if there are any.
    pub roles: Vec<String>,
    /// Calls or results of any of these tools, in any case, if there are any.
    pub tools: Vec<String>,
    /// Written at or after this Unix time.
    pub since_secs: Option<i64>,
    /// Written before this Unix time.
    pub before_secs: Option<i64>,
    /// Only what Pi sends to the model: no thinking, `!!` command or failed reply.
    pub only_sent: bool,
}

impl Filter {
    /// Whether every condition but that on files holds for `entry`, which says `message`.
    pub fn admits(&self, entry: &Entry, message: &Message) -> bool {
        let is_wanted = |tool: &str| self.tools.iter().any(|each| each.to_lowercase() == tool.to_lowercase());
        (message.is_sent() || !self.only_sent)
            && self.admits_role(message.role.name())
            && (self.tools.is_empty() || text::tools(message).any(is_wanted))
            && self.admits_time(time_secs(entry))
    }

    /// Whether the condition on files holds for `file`.
    pub fn admits_file(&self, file: FileKey) -> bool {
        self.files.as_ref().is_none_or(|files| files.contains(&file))
    }

    pub(crate) fn admits_role(&self, role: &str) -> bool {
        self.roles.is_empty() || self.roles.iter().any(|each| each == role)
    }

    pub(crate) fn admits_time(&self, secs: i64) -> bool {
        self.since_secs.is_none_or(|since| since <= secs) && self.before_secs.is_none_or(|end| secs < end)
    }
}

/// An entry whose time is unreadable counts as the oldest.
pub(crate) fn time_secs(entry: &Entry) -> i64 {
    unix_secs(&entry.timestamp).unwrap_or(0)
}
