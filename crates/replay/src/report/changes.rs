//! A cut's summary and its diff, in the form that the page reads.

use serde_json::{Value, json};

use crate::Diff;
use crate::diff::{Change, Line};

/// The page has both summaries, so a line is only its sign, its index, and the lengths of its pieces.
pub fn compact(diff: &Diff) -> Value {
    let sections = diff.sections.iter().map(|section| {
        let lines: Value = section.lines.iter().map(line).collect();
        json!({ "name": section.name, "added": section.added, "removed": section.removed, "lines": lines })
    });
    json!({
        "text": diff.new.text,
        "sections": sections.collect::<Value>(),
        "onlyOld": diff.only_old,
        "onlyNew": diff.only_new,
    })
}

fn line(line: &Line) -> Value {
    let sign = match line.change {
        Change::Same => 0,
        Change::Removed => -1,
        Change::Added => 1,
    };
    // JavaScript measures strings in UTF-16. The last piece is whatever is left.
    let lengths =
        line.pieces[..line.pieces.len() - 1].iter().map(|piece| json!(piece.encode_utf16().count()));
    [json!(sign), json!(line.index)].into_iter().chain(lengths).collect()
}
