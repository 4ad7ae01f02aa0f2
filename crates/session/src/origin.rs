//! The file in which the text of outlines has stayed.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::OnceLock;

use crate::wire::Extras;
use crate::{Body, Entry, Line, Message};

/// Where a line lies in its file.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub offset: u64,
    pub bytes: usize,
}

/// It is held open, so it may be moved, replaced or deleted meanwhile.
#[derive(Debug)]
pub(crate) struct Origin {
    pub file: File,
    /// The first thing that went wrong in reading a line again.
    pub failure: OnceLock<String>,
}

impl Origin {
    /// The whole message of `outline`, or nothing if the file no longer has it.
    pub fn message(&self, outline: &Entry) -> Option<Message> {
        match self.read(outline) {
            Ok(message) => Some(message),
            Err(error) => {
                self.failure.get_or_init(|| format!("line {} cannot be read again: {error}", outline.line));
                None
            }
        }
    }

    fn read(&self, outline: &Entry) -> io::Result<Message> {
        let mut line = vec![0; outline.span.bytes];
        let has_changed = || io::Error::other("the file has changed meanwhile; try again");
        match self.file.read_exact_at(&mut line, outline.span.offset) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Err(has_changed()),
            other => other?,
        }
        let Line::Entry(entry) = Line::parse_with(&line, Extras::Skipped) else { return Err(has_changed()) };
        let is_same = entry.timestamp == outline.timestamp && entry.tokens() == outline.tokens();
        match (entry.body, outline.message()) {
            (Body::Message(whole), Some(bare)) if is_same && whole.role == bare.role => Ok(whole),
            _ => Err(has_changed()),
        }
    }
}
