//! Overwriting parts of a line. Lengths stay, so a file and its scrubbed copy have every line at the same offset.

use std::ops::Range;

use serde::de::IgnoredAny;

const LABEL: &[u8] = b"[scrubbed]";

/// Says whether `line` changed.
pub(crate) fn blank(line: &mut [u8], places: &[Range<usize>]) -> bool {
    let before = line.to_vec();
    let is_json = serde_json::from_slice::<IgnoredAny>(line).is_ok();
    let is_text = if is_json { within_strings(line) } else { vec![true; line.len()] };
    for place in places {
        let mut at = place.start;
        for run in is_text[place.clone()].chunk_by(|one, other| one == other) {
            let bytes = &mut line[at..at + run.len()];
            at += run.len();
            if run[0] { blank_text(bytes) } else { blank_digits(bytes) }
        }
    }
    *line != *before
}

/// Whether two lines could be one, with some of it blanked in either.
pub fn are_alike_but_for_scrubs(one: &[u8], other: &[u8]) -> bool {
    let may_be_blank = |byte: &u8| LABEL.contains(byte) || b"*1".contains(byte);
    let mut pairs = one.iter().zip(other);
    one.len() == other.len()
        && pairs.all(|(one, other)| one == other || may_be_blank(one) || may_be_blank(other))
}

fn blank_text(bytes: &mut [u8]) {
    bytes.fill(b'*');
    if let Some(start) = bytes.get_mut(..LABEL.len()) {
        start.copy_from_slice(LABEL);
    }
}

/// Between strings, only a number can be a secret, and it must stay a number.
fn blank_digits(bytes: &mut [u8]) {
    for digit in bytes.iter_mut().filter(|byte| byte.is_ascii_digit()) {
        *digit = b'1';
    }
}

/// For each byte of some JSON, whether it lies between the quotes of a string.
fn within_strings(json: &[u8]) -> Vec<bool> {
    let mut within = Vec::with_capacity(json.len());
    let (mut is_open, mut is_escaped) = (false, false);
    for &byte in json {
        let is_quote = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_open ^= is_quote;
        within.push(is_open && !is_quote);
    }
    within
}
