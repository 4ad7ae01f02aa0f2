//! Private keys in PEM, whole or clipped, however their lines are quoted, numbered or escaped.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::looks::is_words;
use super::{Spans, head, leading, place_in, tail};

/// Every line of a key but its last is at least this long.
const SHORTEST_LINE: usize = 20;
/// The most that stands between two lines of a key, such as a line's number and an indent.
const WIDEST_GAP: usize = 32;
/// Likewise before its first, where the fields of an encrypted key stand, and after its last full one.
const WIDEST_MARGIN: usize = 110;
const DASHES: &str = "-----";

static TITLE: LazyLock<Finder> = LazyLock::new(|| Finder::new("PRIVATE KEY"));

pub fn find(text: &str, found: &mut Spans) {
    let mut from = 0;
    while let Some(offset) = TITLE.find(&text.as_bytes()[from..]) {
        let at = from + offset;
        from = at + TITLE.needle().len();
        let Some(opening) =
            tail(&text[..at], 32).rfind(DASHES).map(|start| at - tail(&text[..at], 32).len() + start)
        else {
            continue;
        };
        let Some(closing) = head(&text[from..], 16).find(DASHES) else { continue };
        from += closing + DASHES.len();
        if text[opening..].starts_with("-----END") {
            found.push(start_of_lines(&text[..opening])..opening);
        } else if let Some(length) = length_of_key(&text[from..]) {
            from += length;
            found.push(opening..from);
        }
    }
}

fn is_base64(character: char) -> bool {
    character.is_ascii_alphanumeric() || "+/=".contains(character)
}

fn is_line_of_key(run: &str) -> bool {
    run.len() >= SHORTEST_LINE && !is_words(run)
}

/// How much of `rest`, which follows a key's first line, is that key. None of it is if that line is only mentioned.
fn length_of_key(rest: &str) -> Option<usize> {
    let mut end = 0;
    loop {
        let gap = if end == 0 { WIDEST_MARGIN } else { WIDEST_GAP };
        let near = head(&rest[end..], gap + SHORTEST_LINE);
        let near = near.split("-----END").next().unwrap_or(near);
        let Some(line) = near.split(|c| !is_base64(c)).find(|run| is_line_of_key(run)) else { break };
        let start = place_in(rest, line).start;
        end = start + leading(&rest[start..], is_base64).len();
    }
    let margin = head(&rest[end..], WIDEST_MARGIN);
    let Some((last, closing)) = margin.split_once("-----END") else { return (end > 0).then_some(end) };
    let is_one_short_line = !last.trim().is_empty() && last.trim().chars().all(is_base64);
    let closed = place_in(rest, closing).start + closing.find(DASHES).map_or(0, |at| at + DASHES.len());
    (end > 0 || is_one_short_line).then_some(closed)
}

/// Where the lines of a key start that `before` ends with.
fn start_of_lines(before: &str) -> usize {
    let mut start = before.len();
    for run in before.rsplit(|c| !is_base64(c)) {
        let place = place_in(before, run);
        let gap = if start == before.len() { WIDEST_GAP + SHORTEST_LINE } else { WIDEST_GAP };
        if start - place.end > gap {
            break;
        }
        if is_line_of_key(run) {
            start = place.start;
        }
    }
    start
}
