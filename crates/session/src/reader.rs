//! A stream of bytes to a stream of entries, in bounded memory.

use rayon::prelude::*;

use crate::{Entry, EntryId, Error, Flaw, Header, LINE_LIMIT_BYTES, Line, Warning};

/// Fewer bytes than this are parsed faster than other threads wake up.
const PARALLEL_FROM_BYTES: usize = 256 << 10;

/// Reads a session file that arrives in pieces of any size.
#[derive(Debug, Default)]
pub struct Reader {
    header: Option<Header>,
    warnings: Vec<Warning>,
    /// Lines that have ended.
    lines: u64,
    /// Lines that held JSON. Format version 1 refers to entries by this count.
    parsed: u64,
    previous: Option<EntryId>,
    /// The line that has not ended, cut off just past the limit.
    open_line: Vec<u8>,
    /// Whether the open line was already read as an entry.
    open_line_is_read: bool,
}

impl Reader {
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
                    entries.extend(self.accept(Line::parse(&line))?);
                }
                self.lines += 1;
            }
        }
        let parsed: Vec<Line> = if bytes.len() < PARALLEL_FROM_BYTES {
            whole_lines.into_iter().map(Line::parse).collect()
        } else {
            whole_lines.into_par_iter().map(Line::parse).collect()
        };
        for line in parsed {
            entries.extend(self.accept(line)?);
            self.lines += 1;
        }
        self.extend_open_line(&bytes[start..]);
        Ok(entries)
    }

    /// Says that there are no more bytes for now. A last line with no newline is an entry if it parses, and
    /// otherwise waits for its end.
    pub fn pause(&mut self) -> Result<Option<Entry>, Error> {
        let mut entry = None;
        if !self.open_line_is_read
            && let line @ (Line::Header(_) | Line::Entry(_)) = Line::parse(&self.open_line)
        {
            self.open_line_is_read = true;
            entry = self.accept(line)?;
        }
        self.header.as_ref().map(|_| entry).ok_or(Error::NoEntries)
    }

    fn extend_open_line(&mut self, bytes: &[u8]) {
        let room = (LINE_LIMIT_BYTES + 1).saturating_sub(self.open_line.len());
        self.open_line.extend_from_slice(&bytes[..bytes.len().min(room)]);
    }

    fn accept(&mut self, line: Line) -> Result<Option<Entry>, Error> {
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
                entry.line = number;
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
