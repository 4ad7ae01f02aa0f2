//! Finding the words of a text.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use super::runs::Runs;

/// PEM and MIME wrap their lines at 64 and 76.
const SHORTEST_BASE64_BYTES: usize = 60;

/// A run of letters, digits and underscores, or one character of a script without spaces.
#[derive(Clone, Debug)]
pub(crate) struct Word {
    pub span: Range<usize>,
    /// In a script without spaces, the end of the next character of the run, or of this one if it is the last.
    pub pair_end: Option<usize>,
}

impl Word {
    /// The bytes on which its terms depend.
    #[inline]
    pub fn with_pair(&self) -> Range<usize> {
        self.span.start..self.pair_end.unwrap_or(self.span.end)
    }
}

/// The words of a text, less its escape codes and its base64.
pub(crate) struct Words<'a> {
    text: &'a str,
    runs: Runs<'a>,
    at: usize,
    /// The text up to here is known not to be base64.
    plain_until: usize,
}

impl<'a> Words<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { text, runs: Runs::of(text), at: 0, plain_until: 0 }
    }

    fn char_at(&self, at: usize) -> Option<char> {
        self.text[at..].chars().next()
    }

    fn spaced_end(&mut self, start: usize) -> usize {
        let bytes = self.text.as_bytes();
        let mut end = start;
        loop {
            end = self.runs.end_of_letters(end);
            if bytes.get(end).is_none_or(u8::is_ascii) {
                return end;
            }
            let continues = |&next: &char| (next.is_alphanumeric() || is_mark(next)) && !is_unspaced(next);
            match self.char_at(end).filter(continues) {
                Some(next) => end += next.len_utf8(),
                None => return end,
            }
        }
    }

    /// The end of the character at `start` with its marks, if it is of a script without spaces.
    fn unspaced_end(&self, start: usize) -> Option<usize> {
        let first = self.char_at(start).filter(|&first| is_unspaced(first))?;
        let rest = &self.text[start + first.len_utf8()..];
        Some(self.text.len() - rest.trim_start_matches(is_mark).len())
    }

    /// The end of the base64 that starts at `start`, if any does. Unlike a path or a name, it has many capitals.
    fn base64_end(&mut self, start: usize) -> Option<usize> {
        let rest = &self.text.as_bytes()[start..];
        let is_digit = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
        let run = &rest[..rest.iter().take_while(is_digit).count()];
        self.plain_until = start + run.len();
        let count = |class: fn(&u8) -> bool| run.iter().filter(|byte| class(byte)).count();
        let is_base64 = run.len() >= SHORTEST_BASE64_BYTES
            && count(u8::is_ascii_uppercase) > run.len() / 4
            && count(u8::is_ascii_lowercase) > run.len() / 8;
        is_base64.then_some(self.plain_until)
    }

    fn spaced_word(&mut self) -> Option<Word> {
        let start = self.at;
        self.at = self.spaced_end(start);
        let rest = &self.text.as_bytes()[self.at..];
        let may_be_base64 = self.at - start >= SHORTEST_BASE64_BYTES || matches!(rest, [b'+' | b'/', ..]);
        if self.at - start == 1 {
            // c++, g++, c# and f#
            self.at += match rest {
                [b'+', b'+', ..] => 2,
                [b'#', after @ ..] if !after.first().is_some_and(u8::is_ascii_alphanumeric) => 1,
                _ => 0,
            };
        }
        if may_be_base64
            && start >= self.plain_until
            && let Some(end) = self.base64_end(start)
        {
            self.at = end;
            return None;
        }
        Some(Word { span: start..self.at, pair_end: None })
    }

    /// Passes what starts here, which is no gap, and gives it if it is a word.
    #[inline(never)]
    fn step(&mut self) -> Option<Word> {
        let start = self.at;
        if let Some(end) = self.unspaced_end(start) {
            self.at = end;
            return Some(Word { span: start..end, pair_end: self.unspaced_end(end).or(Some(end)) });
        }
        match self.char_at(start)? {
            first if first.is_alphanumeric() || first == '_' => self.spaced_word(),
            other => {
                self.at += escape_bytes(&self.text[start..]).max(other.len_utf8());
                None
            }
        }
    }
}

impl Iterator for Words<'_> {
    type Item = Word;

    #[inline(always)]
    fn next(&mut self) -> Option<Word> {
        loop {
            let start = self.runs.end_of_gap(self.at);
            let end = self.runs.end_of_letters(start);
            // Most words are short and plain, and what follows them has no bearing on them.
            if (1..SHORTEST_BASE64_BYTES).contains(&(end - start))
                && let Some(next) = self.text.as_bytes().get(end)
                && !matches!(next, b'+' | b'/' | b'#' | 0x80..)
            {
                self.at = end;
                return Some(Word { span: start..end, pair_end: None });
            }
            self.at = start;
            if start == self.text.len() {
                return None;
            }
            if let Some(word) = self.step() {
                return Some(word);
            }
        }
    }
}

/// The length of the colour or cursor code that `text` starts with, or 0.
pub(crate) fn escape_bytes(text: &str) -> usize {
    let Some(rest) = text.as_bytes().strip_prefix(b"\x1b[") else { return 0 };
    let parameters = rest.iter().take_while(|byte| (b'0'..=b'?').contains(byte)).count();
    if rest.get(parameters).is_some_and(|last| (b'@'..=b'~').contains(last)) { parameters + 3 } else { 0 }
}

/// What belongs to the character before it. Hangul that macOS has decomposed does, and half-width voicing.
fn is_mark(character: char) -> bool {
    is_combining_mark(character) || matches!(character, '\u{1160}'..='\u{11ff}' | '\u{ff9e}' | '\u{ff9f}')
}

/// Korean has spaces, but its words carry their particles, so it is treated alike.
fn is_unspaced(character: char) -> bool {
    let is_in_script = matches!(character,
        '\u{0e00}'..='\u{0eff}' // Thai, Lao
        | '\u{1000}'..='\u{109f}' // Myanmar
        | '\u{1100}'..='\u{11ff}' // Hangul letters
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{3005}'..='\u{9fff}' // Kana, Han
        | '\u{ac00}'..='\u{d7ff}' // Hangul syllables
        | '\u{f900}'..='\u{faff}' // More Han
        | '\u{ff66}'..='\u{ffdc}' // Half-width Kana and Hangul
        | '\u{20000}'..='\u{323af}' // Rare Han
    );
    is_in_script && character.is_alphanumeric()
}
