//! A stream of bytes to a stream of entries, in bounded memory.

use rayon::prelude::*;

use crate::origin::Span;
use crate::wire::Extras;
use crate::{Entry, EntryId, Error, Flaw, Header, LINE_LIMIT_BYTES, Line, Warning};

/// Fewer bytes than this are parsed faster than other threads wake up.
const PARALLEL_FROM_BYTES: usize = 256 << 10;

/// Reads a session file that arrives in pieces of any size.
#[derive(Debug, Default)]
pub struct Reader {
    header: Option<Header>,
    warnings: Vec<Warning>,
    extras: Extras,
    /// The bytes so far.
    fed: u64,
    /// Lines that have ended.
    lines: u64,
    /// Where the next of them starts.
    line_start: u64,
    /// Lines that held JSON. Format version 1 refers to entries by this count.
    parsed: u64,
    previous: Option<EntryId>,
    /// The line that has not ended, cut off just past the limit.
    open_line: Vec<u8>,
    /// Whether the open line was already read as an entry.
    open_line_is_read: bool,
}

impl Reader {
    pub(crate) fn without_extras() -> Self {
        Self { extras: Extras::Skipped, ..Self::default() }
    }

    /// The header, once it has been read.
    pub fn header(&self) -> Option<&Header> {
        self.header.as_ref()
    }

    /// The lines that were skipped so far.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The entries on the lines that `bytes` ends.
    pub fn feed(&mut self, bytes: &[u8]) -> Result<Vec<Entry>, Error> {
        let extras = self.extras;
        let parse = |line: &&[u8]| Line::parse_with(line, extras);
        let mut entries = Vec::new();
        let mut start = 0;
        let mut whole_lines = Vec::new();
        for newline in memchr::memchr_iter(b'\n', bytes) {
            let line = &bytes[start..=newline];
            start = newline + 1;
            if self.open_line.is_empty() {
                whole_lines.push(line);
            } else {
                self.extend_open_line(line);
                let line = std::mem::take(&mut self.open_line);
                if !std::mem::take(&mut self.open_line_is_read) {
                    entries.extend(self.accept(parse(&&line[..]), line.len())?);
                }
                self.lines += 1;
                self.line_start = self.fed + start as u64;
            }
        }
        let parsed: Vec<Line> = if bytes.len() < PARALLEL_FROM_BYTES {
            whole_lines.iter().map(parse).collect()
        } else {
            whole_lines.par_iter().map(parse).collect()
        };
        entries.reserve(parsed.len());
        for (line, text) in parsed.into_iter().zip(whole_lines) {
            entries.extend(self.accept(line, text.len())?);
            self.lines += 1;
            self.line_start += text.len() as u64;
        }
        self.fed += bytes.len() as u64;
        self.extend_open_line(&bytes[start..]);
        Ok(entries)
    }

    /// Says that there are no more bytes for now. A last line with no newline is an entry if it parses, and
    /// otherwise waits for its end.
    pub fn pause(&mut self) -> Result<Option<Entry>, Error> {
        let mut entry = None;
        if !self.open_line_is_read
            && let line @ (Line::Header(_) | Line::Entry(_)) = Line::parse_with(&self.open_line, self.extras)
        {
            self.open_line_is_read = true;
            entry = self.accept(line, self.open_line.len())?;
        }
        self.header.as_ref().map(|_| entry).ok_or(Error::NoEntries)
    }

    fn extend_open_line(&mut self, bytes: &[u8]) {
        let room = (LINE_LIMIT_BYTES + 1).saturating_sub(self.open_line.len());
        self.open_line.extend_from_slice(&bytes[..bytes.len().min(room)]);
    }

    fn accept(&mut self, line: Line, bytes: usize) -> Result<Option<Entry>, Error> {
        let number = self.lines + 1;
        let ordinal = self.parsed;
        if matches!(line, Line::Header(_) | Line::Entry(_) | Line::Flawed(Flaw::NotAnEntry)) {
            self.parsed += 1;
        }
        match (line, &self.header) {
            (Line::Entry(_) | Line::Flawed(Flaw::NotAnEntry), None) => {
                return Err(Error::NoHeader { line: number });
            }
            (Line::Header(header), None) => self.header = Some(header),
            (Line::Blank | Line::Header(_), _) => {}
            (Line::Flawed(flaw), _) => self.warnings.push(Warning { line: number, flaw }),
            (Line::Entry(mut entry), Some(header)) => {
                (entry.line, entry.span) = (number, Span { offset: self.line_start, bytes });
                if header.version < 2 || entry.id.0.is_empty() {
                    entry.id = EntryId::implied(ordinal);
                    entry.parent = self.previous.take();
                }
                self.previous = Some(entry.id.clone());
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }
}
