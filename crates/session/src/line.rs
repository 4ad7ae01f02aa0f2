//! One line, read with no knowledge of the lines around it.

use std::borrow::Cow;

use crate::loose::{Loose, mend_surrogates};
use crate::wire::{Extras, WireEntry};
use crate::{Entry, Flaw, Header};

/// The longest line that is read, its newline included.
pub const LINE_LIMIT_BYTES: usize = 64 << 20;

/// What a line of a session file holds.
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "nearly every line is an entry")]
pub enum Line {
    /// Nothing.
    Blank,
    /// A session's header.
    Header(Header),
    /// An entry. Its line number is unset, and its id is empty if the line has none.
    Entry(Entry),
    /// Something that is skipped.
    Flawed(Flaw),
}

impl Line {
    /// Parses one line, with or without its newline.
    pub fn parse(bytes: &[u8]) -> Self {
        Self::parse_with(bytes, Extras::Read)
    }

    pub(crate) fn parse_with(bytes: &[u8], extras: Extras) -> Self {
        if bytes.len() > LINE_LIMIT_BYTES {
            return Self::Flawed(Flaw::TooLong);
        }
        // The strict check is several times faster than the lossy one.
        let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
        // A crash can leave NUL bytes before a good line, and an editor a byte-order mark.
        let json = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{feff}'));
        if json.is_empty() {
            return Self::Blank;
        }
        match serde_json::from_str::<Loose<WireEntry>>(&mend_surrogates(json)) {
            Ok(Loose(wire)) => wire.into_line(extras).unwrap_or(Self::Flawed(Flaw::NotAnEntry)),
            Err(_) => Self::Flawed(Flaw::InvalidJson),
        }
    }
}
