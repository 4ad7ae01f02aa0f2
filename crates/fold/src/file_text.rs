//! What is known of a file's text, from the reads, writes and edits that a branch records.

use pifold_session::Position;

use crate::act::{Act, Effect, is_same_file};
use crate::history::History;

/// The known parts of one file.
#[derive(Clone, Debug, Default)]
pub struct FileText {
    /// In the file's order, with those whose place is unknown last.
    pub parts: Vec<Part>,
    /// Whether the last part with a place is known to end the file.
    has_end: bool,
}

/// Lines of a file that follow one another.
#[derive(Clone, Debug)]
pub struct Part {
    /// The number of the first, from 1, if that is known.
    pub first_line: Option<usize>,
    /// The lines, with no newline after the last.
    pub text: String,
    /// For each line, how it came to be known.
    pub touches: Vec<Touch>,
}

/// The last time that a line was read or written.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    /// The result of that call.
    pub at: Position,
    /// How many lines the call dealt with. The fewer, the more it was about this one.
    pub span: usize,
    /// Whether the call wrote the line.
    pub is_change: bool,
}

impl FileText {
    /// The file at `path` after the calls whose results are at `results`.
    pub fn replay(history: &History, path: &str, results: impl IntoIterator<Item = Position>) -> Self {
        let mut file = Self::default();
        for act in results.into_iter().flat_map(|at| history.acts(at)).filter(|act| !act.failed) {
            file.apply(path, &act);
        }
        file
    }

    /// The file's text, if all of it is known.
    pub fn whole(&self) -> Option<&str> {
        match &self.parts[..] {
            [Part { first_line: Some(1), text, .. }] if self.has_end => Some(text),
            _ => None,
        }
    }

    fn apply(&mut self, path: &str, act: &Act) {
        let at = act.result_at;
        match &act.effect {
            Effect::Read { paths, first_line }
                if !act.output.is_empty() && matches!(paths[..], [only] if is_same_file(only, path)) =>
            {
                let (text, reaches_end) = without_paging_note(&act.output);
                self.overlay(Part::new(Some(*first_line), text, at, false), reaches_end);
                self.has_end |= reaches_end;
            }
            Effect::Write { path: written, content } if is_same_file(written, path) => {
                *self = Self { parts: vec![Part::new(Some(1), content, at, true)], has_end: true };
            }
            Effect::Edit(changes) => {
                for change in changes.iter().filter(|change| is_same_file(change.path, path)) {
                    match change.texts {
                        Some((old, new)) => self.replace(old, new, at),
                        None => *self = Self::default(),
                    }
                }
            }
            _ => {}
        }
    }

    /// Lays freshly read lines over what was known.
    fn overlay(&mut self, mut read: Part, reaches_end: bool) {
        let start = read.first_line.unwrap_or(1);
        let end = if reaches_end { usize::MAX } else { start + read.touches.len() };
        let mut kept = Vec::new();
        for part in std::mem::take(&mut self.parts) {
            let Some(first) = part.first_line else {
                let is_read_again = (start == 1 && reaches_end) || read.text.contains(&part.text);
                kept.extend((!is_read_again).then_some(part));
                continue;
            };
            let last = first + part.touches.len();
            let before = part.lines(first, start.min(last));
            let after = part.lines(end.max(first), last);
            match before {
                Some(before) if last >= start => read = before.followed_by(read),
                before => kept.extend(before),
            }
            match after {
                Some(after) if first <= end => read = read.followed_by(after),
                after => kept.extend(after),
            }
        }
        kept.push(read);
        kept.sort_by_key(|part| part.first_line.unwrap_or(usize::MAX));
        self.parts = kept;
    }

    fn replace(&mut self, old: &str, new: &str, at: Position) {
        let found = self.parts.iter().enumerate().find_map(|(index, part)| {
            Some((index, memchr::memmem::find(part.text.as_bytes(), old.as_bytes())?))
        });
        let written = Part::new(None, new, at, true);
        let Some((index, offset)) = found else {
            // A part that holds some of the old text, but not all, is out of date.
            let telling_line = old.lines().map(str::trim).max_by_key(|line| line.len()).unwrap_or_default();
            self.parts.retain(|part| !part.text.contains(telling_line));
            self.has_end = false;
            self.parts.extend((!new.trim().is_empty()).then_some(written));
            return;
        };
        let part = &mut self.parts[index];
        let line = count_lines(&part.text[..offset]) - 1;
        let (removed, added) = (count_lines(old), written.touches.len());
        part.text.replace_range(offset..offset + old.len(), new);
        part.touches.splice(line..line + removed, written.touches);
        for first_line in self.parts[index + 1..].iter_mut().filter_map(|later| later.first_line.as_mut()) {
            *first_line = (*first_line + added).saturating_sub(removed).max(1);
        }
    }
}

impl Part {
    fn new(first_line: Option<usize>, text: &str, at: Position, is_change: bool) -> Self {
        let span = count_lines(text);
        Self { first_line, text: text.to_owned(), touches: vec![Touch { at, span, is_change }; span] }
    }

    /// The lines numbered from `start` up to `end`, if there are any.
    fn lines(&self, start: usize, end: usize) -> Option<Self> {
        let first = self.first_line?;
        let range = (start < end).then(|| start - first..end - first)?;
        let text = self.text.split('\n').take(range.end).skip(range.start).collect::<Vec<_>>().join("\n");
        Some(Self { first_line: Some(start), text, touches: self.touches[range].to_vec() })
    }

    fn followed_by(mut self, next: Self) -> Self {
        self.text.push('\n');
        self.text.push_str(&next.text);
        self.touches.extend(next.touches);
        self
    }
}

fn count_lines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1
}

/// The text of a read, and whether it reaches the end of the file. If not, Pi adds a note on how to go on.
pub(crate) fn without_paging_note(output: &str) -> (&str, bool) {
    let noted = output.ends_with(']').then(|| output.rsplit_once("\n\n[")).flatten();
    match noted {
        Some((text, note)) if note.contains("offset=") && !note.contains('\n') => (text, false),
        _ => (output, true),
    }
}
