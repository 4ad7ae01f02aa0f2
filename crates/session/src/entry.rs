//! A line of a session file, parsed.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::origin::{Origin, Span};
use crate::{Block, Charge, ContentHash, Detail, EntryId, Message, SessionId, Tokens};

/// The first line of a session file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    /// The session's id.
    pub id: SessionId,
    /// Pi's format version, from 1.
    pub version: u64,
    /// When the session began, in ISO 8601.
    pub timestamp: String,
    /// The working directory.
    pub cwd: String,
    /// The file that this session was forked from.
    pub parent_session: Option<String>,
}

/// A node of a session's tree.
#[derive(Debug)]
pub struct Entry {
    /// Pi's id, or an implied one if the file has none.
    pub id: EntryId,
    /// The entry before this one on its branch.
    pub parent: Option<EntryId>,
    /// The line of the file, from 1.
    pub line: u64,
    /// When it was written, in ISO 8601.
    pub timestamp: String,
    /// What it says.
    pub body: Body,
    pub(crate) detail: Option<Box<Detail>>,
    pub(crate) charge: Option<Box<Charge>>,
    pub(crate) span: Span,
    /// For an outline, the file that has its text.
    origin: Option<Arc<Origin>>,
    hash: OnceLock<ContentHash>,
    tokens: Tokens,
}

/// What an entry says.
#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    /// Content, which has a `#N`.
    Message(Message),
    /// The system prompt and tools, or a change to them, by size.
    System(Tokens),
    /// A summary that stands for everything before its first kept entry.
    Compaction(Compaction),
    /// A change to what the model sees of an earlier entry.
    Edit {
        /// The entry that is changed.
        target: EntryId,
        /// Its new content, or `None` to hide it.
        replacement: Option<Vec<Block>>,
    },
    /// An extension's own state, which the model never sees.
    Custom {
        /// Whose state it is.
        custom_type: String,
        /// The state.
        data: Value,
    },
    /// The name that the person gave to the session.
    Name(String),
    /// Anything else, by its `type`: a label, a change of model, or something that is new.
    Other(String),
}

/// A cut.
#[derive(Clone, Debug, PartialEq)]
pub struct Compaction {
    /// The text that the model sees.
    pub summary: String,
    /// The first entry that the model still sees.
    pub first_kept: Option<EntryId>,
    /// What its author recorded.
    pub details: Value,
}

impl Entry {
    /// An entry that is on no line of any file, such as one in a simulation.
    pub fn new(id: EntryId, timestamp: String, body: Body) -> Self {
        // Counted now, while the text is still in the cache of the thread that parsed it.
        let tokens = if let Body::Message(message) = &body { message.tokens() } else { Tokens(0) };
        Self {
            id,
            parent: None,
            line: 0,
            timestamp,
            body,
            detail: None,
            charge: None,
            span: Span::default(),
            origin: None,
            hash: OnceLock::new(),
            tokens,
        }
    }

    /// The estimated cost of sending its content.
    pub fn tokens(&self) -> Tokens {
        self.tokens
    }

    /// The content, if the entry carries any.
    pub fn message(&self) -> Option<&Message> {
        match &self.body {
            Body::Message(message) => Some(message),
            _ => None,
        }
    }

    /// What it records beside its body, if pifold has a use for that.
    pub fn detail(&self) -> Option<&Detail> {
        self.detail.as_deref()
    }

    /// What it adds to the session's bill, if anything.
    pub fn charge(&self) -> Option<&Charge> {
        self.charge.as_deref()
    }

    /// The hash of what the entry says, which no fork or migration changes.
    pub fn content_hash(&self) -> ContentHash {
        *self.hash.get_or_init(|| match self.read_message() {
            Some(whole) => ContentHash::of_entry(&self.timestamp, &Body::Message(whole)),
            None => ContentHash::of_entry(&self.timestamp, &self.body),
        })
    }

    /// Whether it is a message whose blocks have stayed in the file. Its role, its size and its hash are those of
    /// the whole. Only [`Session::outline`](crate::Session::outline) makes such entries.
    #[doc(hidden)]
    pub fn is_outline(&self) -> bool {
        self.origin.is_some()
    }

    /// The whole message of an outline, from its file. If that fails, it is the outline's, and
    /// [`Session::check_outlines`](crate::Session::check_outlines) says why.
    #[doc(hidden)]
    pub fn read_message(&self) -> Option<Message> {
        self.origin.as_ref()?.message(self).or_else(|| self.message().cloned())
    }

    /// Takes the blocks out of a message, and gives them as a whole message.
    pub(crate) fn reduce_to_outline(&mut self, origin: &Arc<Origin>) -> Option<Message> {
        let Body::Message(message) = &mut self.body else { return None };
        self.origin = Some(origin.clone());
        Some(Message { role: message.role.clone(), blocks: std::mem::take(&mut message.blocks) })
    }
}
