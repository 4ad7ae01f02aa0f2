//! A diff as text for a terminal.

use pifold_fold::text::quote::printable;
use pifold_session::Tokens;

use super::{Change, Diff, Line, Section};

/// Unchanged lines that are shown on either side of a change.
const CONTEXT_LINES: usize = 1;
/// How many names a list shows. The JSON has them all.
const LISTED: usize = 40;

/// The part that a piece of text plays, so that the caller can colour it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    /// Text that both sides have.
    Plain,
    /// A section's name.
    Heading,
    /// A remark about the diff.
    Note,
    /// A line that only the old side has.
    Removed,
    /// The words of such a line that changed.
    RemovedWords,
    /// A line that only the new side has.
    Added,
    /// The words of such a line that changed.
    AddedWords,
}

impl Diff {
    /// The changes, section by section. `paint` is given text with no control characters in it.
    pub fn render(&self, paint: impl Fn(Tone, &str) -> String) -> String {
        let paint = |tone, text: &str| paint(tone, &text.chars().map(printable).collect::<String>());
        let mut out = Vec::new();
        for (sign, tone, side) in [("---", Tone::Removed, &self.old), ("+++", Tone::Added, &self.new)] {
            let size = format!(", {} tokens", Tokens::of(&side.text));
            out.push(paint(tone, &format!("{sign} {}", side.label)) + &paint(Tone::Note, &size));
        }
        if self.is_empty() {
            out.push(paint(Tone::Note, "The two are identical."));
            return out.join("\n");
        }
        for section in &self.sections {
            out.push(String::new());
            render_section(section, &paint, &mut out);
        }
        for (title, tone, only) in
            [("old", Tone::Removed, &self.only_old), ("new", Tone::Added, &self.only_new)]
        {
            for (what, names) in [("Files", &only.files), ("Names", &only.names)] {
                if !names.is_empty() {
                    let heading = paint(Tone::Heading, &format!("{what} only in the {title} summary"));
                    out.extend([String::new(), heading + &paint(Tone::Note, &format!(" {}", names.len()))]);
                    let more = if names.len() > LISTED { " …" } else { "" };
                    out.push(paint(tone, &format!("  {}{more}", names[..names.len().min(LISTED)].join(" "))));
                }
            }
        }
        out.join("\n")
    }
}

fn render_section(section: &Section, paint: &impl Fn(Tone, &str) -> String, out: &mut Vec<String>) {
    let name = if section.name.is_empty() { "No heading" } else { &section.name };
    let heading = paint(Tone::Heading, &format!("[{name}]"));
    if section.added + section.removed == 0 {
        return out.push(heading + &paint(Tone::Note, " unchanged"));
    }
    out.push(heading + &paint(Tone::Note, &format!(" +{} -{}", section.added, section.removed)));
    let runs: Vec<&[Line]> =
        section.lines.chunk_by(|a, b| (a.change == Change::Same) == (b.change == Change::Same)).collect();
    for (index, run) in runs.iter().enumerate() {
        let head = if index > 0 { CONTEXT_LINES } else { 0 };
        let tail = if index + 1 < runs.len() { CONTEXT_LINES } else { 0 };
        if run[0].change != Change::Same || run.len() <= head + tail + 1 {
            out.extend(run.iter().map(|line| render_line(line, paint)));
            continue;
        }
        out.extend(run[..head].iter().map(|line| render_line(line, paint)));
        out.push(paint(Tone::Note, &format!("  ⋯ {} unchanged lines", run.len() - head - tail)));
        out.extend(run[run.len() - tail..].iter().map(|line| render_line(line, paint)));
    }
}

fn render_line(line: &Line, paint: &impl Fn(Tone, &str) -> String) -> String {
    let (sign, tones) = match line.change {
        Change::Same => ("  ", [Tone::Plain; 2]),
        Change::Removed => ("- ", [Tone::Removed, Tone::RemovedWords]),
        Change::Added => ("+ ", [Tone::Added, Tone::AddedWords]),
    };
    let pieces = line.pieces.iter().zip(tones.iter().cycle()).map(|(piece, &tone)| paint(tone, piece));
    std::iter::once(paint(tones[0], sign)).chain(pieces).collect()
}
