//! How a summary differs from the one before it, in the form that the page reads.

use std::collections::{HashMap, VecDeque};

use serde_json::{Value, json};

use super::summary::Summary;
use crate::diff::{Change, Line};
use crate::{Diff, Side};

/// The lines under one heading.
#[derive(Default)]
struct Section<'a> {
    /// Empty for text that comes before any heading.
    name: &'a str,
    /// The index of the first of `lines` in the summary.
    start: usize,
    lines: Vec<&'a str>,
}

/// The sections of `new`, and then those that only `old` has. Where several have one name, they pair up in order.
pub fn by_section(old: &Summary, new: &Summary) -> Value {
    let mut unpaired: HashMap<&str, VecDeque<Section>> = HashMap::new();
    for section in sections(old) {
        unpaired.entry(section.name).or_default().push_back(section);
    }
    let mut compared = Vec::new();
    for section in sections(new) {
        let before = unpaired.get_mut(section.name).and_then(VecDeque::pop_front).unwrap_or_default();
        compared.push(compare(section.name, &before, &section));
    }
    let mut gone: Vec<Section> = unpaired.into_values().flatten().collect();
    gone.sort_by_key(|section| section.start);
    compared.extend(gone.iter().map(|section| compare(section.name, section, &Section::default())));
    compared.into()
}

fn sections(summary: &Summary) -> Vec<Section<'_>> {
    let mut headings = summary.headings().into_iter().peekable();
    let mut sections = Vec::new();
    for (index, line) in summary.text.lines().enumerate() {
        if let Some(heading) = headings.next_if(|heading| heading.line == index) {
            sections.push(Section { name: heading.name, start: index + 1, lines: Vec::new() });
        } else if let Some(section) = sections.last_mut() {
            section.lines.push(line);
        } else {
            sections.push(Section { lines: vec![line], ..Section::default() });
        }
    }
    sections
}

fn compare(name: &str, old: &Section, new: &Section) -> Value {
    // Indented, no line is taken for a heading.
    let side = |section: &Section| {
        let text = section.lines.iter().flat_map(|line| [" ", line, "\n"]).collect();
        Side { text, ..Side::nothing() }
    };
    let diff = Diff::of(side(old), side(new));
    let lines = diff.sections.iter().flat_map(|section| &section.lines);
    json!({ "name": name, "lines": lines.map(|line| compact(line, old, new)).collect::<Value>() })
}

/// The page has both summaries, so a line is only its sign, its index, and the lengths of its pieces.
fn compact(line: &Line, old: &Section, new: &Section) -> Value {
    let (sign, start) = match line.change {
        Change::Same => (0, new.start),
        Change::Removed => (-1, old.start),
        Change::Added => (1, new.start),
    };
    let mut fields = vec![json!(sign), json!(start + line.index)];
    // JavaScript measures strings in UTF-16. The last piece is whatever is left.
    for (index, piece) in line.pieces[..line.pieces.len() - 1].iter().enumerate() {
        let indent = usize::from(index == 0);
        fields.push(json!(piece.encode_utf16().count().saturating_sub(indent)));
    }
    fields.into()
}
