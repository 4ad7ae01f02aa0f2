//! Finding the runs of bytes that may hold a name, fast.

use super::shapes::{is_extension, read_compound, read_word, read_words};
use super::{Kind, Name};

const LONGEST_URL: usize = 120;
/// A longer run with no space in it is data, such as base64 or minified code.
const LONGEST_RUN: usize = 300;

/// Calls `visit` with each name in `text`, in order.
pub fn scan<'a>(text: &'a str, mut visit: impl FnMut(Name<'a>)) {
    const BLOCK: usize = 1024;
    let bytes = text.as_bytes();
    let mut seams = [0u8; BLOCK];
    let mut scanned = 0;
    // Most text is plain words. Marking the seams of a block first lets vector instructions skip them.
    for block in (1..bytes.len()).step_by(BLOCK) {
        let seams = &mut seams[..BLOCK.min(bytes.len() - block)];
        for ((seam, &before), &byte) in seams.iter_mut().zip(&bytes[block - 1..]).zip(&bytes[block..]) {
            *seam = u8::from(is_seam(before, byte));
        }
        let mut from = scanned.max(block) - block;
        while let Some(found) = seams.get(from..).and_then(|rest| memchr::memchr(1, rest)) {
            scanned = read_run(text, scanned, block + from + found, &mut visit);
            from = scanned - block;
        }
    }
}

/// Whether two bytes, side by side, show that they are not in a plain word or number.
fn is_seam(before: u8, byte: u8) -> bool {
    let is_letter = |byte: u8| (byte | 0x20).wrapping_sub(b'a') < 26;
    let is_digit = |byte: u8| byte.wrapping_sub(b'0') < 10;
    let is_upper = |byte: u8| byte.wrapping_sub(b'A') < 26;
    let joins = (before == b'_') | (before.wrapping_sub(b'-') < 3);
    (joins & (is_letter(byte) | is_digit(byte)))
        | (((before.wrapping_sub(b'a') < 26) | (before == b'E')) & is_upper(byte))
        | (is_letter(before) & is_digit(byte))
        | (is_digit(before) & is_letter(byte))
}

const WORD: u8 = 1;
pub const DOT: u8 = 2;
pub const SLASH: u8 = 4;
const DASH: u8 = 8;
const OTHER: u8 = 16;

/// The part that each byte can play in a run, or 0 if it ends one.
static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => WORD,
            b'.' => DOT,
            b'/' => SLASH,
            b'-' => DASH,
            b'@' | b'~' | b'+' => OTHER,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// Reads the run of bytes around `seam`, and returns where it ends.
fn read_run<'a>(text: &'a str, floor: usize, seam: usize, visit: &mut impl FnMut(Name<'a>)) -> usize {
    let bytes = text.as_bytes();
    let mut classes = 0;
    let mut ends_run = |byte: &u8| {
        classes |= CLASSES[usize::from(*byte)];
        CLASSES[usize::from(*byte)] == 0
    };
    let start = bytes[floor..seam].iter().rposition(&mut ends_run).map_or(floor, |at| floor + at + 1);
    let end = bytes[seam..].iter().position(&mut ends_run).map_or(bytes.len(), |at| seam + at);
    let run = &text[(start + escape_length(&bytes[..start], bytes[start])).min(end)..end];
    if classes == WORD {
        read_word(run, visit);
    } else if run.starts_with("//") && text[..start].ends_with(':') {
        return read_url(text, start, visit);
    } else if start > 0
        && !bytes[start - 1].is_ascii()
        && let Some(extension) = run.trim_end_matches('.').strip_prefix('.').filter(|rest| is_extension(rest))
        && let Some(stem) = foreign_stem(text, start)
    {
        visit(Name { text: &text[stem..=start + extension.len()], kind: Kind::File });
    } else if classes & SLASH == 0 && is_call(&bytes[end..]) {
        read_words(run, visit);
    } else if run.len() <= LONGEST_RUN {
        let trimmed = run.trim_end_matches(['.', '-', '/', '+']);
        if trimmed.len() < run.len() {
            classes = trimmed.bytes().fold(0, |classes, byte| classes | CLASSES[usize::from(byte)]);
        }
        read_compound(trimmed, classes, visit);
    }
    end
}

/// Whether `rest` makes a call of what stands before it, as in `queue.lock()`, but not in `main.ts(12,3)`.
fn is_call(rest: &[u8]) -> bool {
    matches!(rest, [b'(', next, ..] if !next.is_ascii_digit())
}

/// How much of a run that starts with `first` is the rest of an escape: `\n` in quoted JSON, `%20` in a URL.
fn escape_length(before: &[u8], first: u8) -> usize {
    const LONGEST_WINDOWS_PATH: usize = 260;
    match before.last() {
        Some(b'\\') if matches!(first, b'n' | b't' | b'r') => {
            let near = &before[before.len().saturating_sub(LONGEST_WINDOWS_PATH)..];
            let word = near.rsplit(|byte| b" \n\"'`(=".contains(byte)).next().unwrap_or(near);
            let is_relative = word.starts_with(b".\\") && word.get(2).unwrap_or(&first) != &b'n';
            usize::from(!is_relative && !matches!(word, [b'A'..=b'Z', b':', b'\\', ..]))
        }
        Some(b'%') if matches!(first, b'0'..=b'9' | b'A'..=b'F') => 2,
        _ => 0,
    }
}

fn read_url<'a>(text: &'a str, slashes: usize, visit: &mut impl FnMut(Name<'a>)) -> usize {
    let scheme = text[..slashes - 1].trim_end_matches(|c: char| c.is_ascii_lowercase()).len();
    let start = scheme + escape_length(&text.as_bytes()[..scheme], text.as_bytes()[scheme]);
    let mut open_brackets = 0;
    let ends_url = |character: char| {
        open_brackets += i32::from(character == '(') - i32::from(character == ')');
        open_brackets < 0 || !character.is_ascii_graphic() || "\"'`<>[]{}\\|,$".contains(character)
    };
    let end = text[slashes..].find(ends_url).map_or(text.len(), |at| slashes + at);
    let url = text[start..end].trim_end_matches(['.', ':', ';', '?', '*']);
    if url.len() <= LONGEST_URL && start + url.len() > slashes + 2 {
        visit(Name { text: url, kind: Kind::Url });
    }
    end
}

/// The start of a file's name in another script, such as `设计.md`, whose extension starts at `dot`.
fn foreign_stem(text: &str, dot: usize) -> Option<usize> {
    const LONGEST_STEM: usize = 16;
    let before = &text[..dot];
    let is_part = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    let mut stem = before.char_indices().rev().take(LONGEST_STEM + 1);
    let start = match stem.find(|&(_, character)| !is_part(character)) {
        Some((at, bound)) => at + bound.len_utf8(),
        None => before.chars().nth(LONGEST_STEM).is_none().then_some(0)?,
    };
    (start < dot).then_some(start)
}
