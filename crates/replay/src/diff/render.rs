//! A diff as text for a terminal.

use pifold_fold::text::clip;
use pifold_fold::text::quote::printable;
use pifold_session::Tokens;

use super::{Change, Diff, Line, Section};

/// Unchanged lines that are shown on either side of a change.
const CONTEXT_LINES: usize = 1;
/// How many names a list shows. The JSON has them all.
const LISTED: usize = 40;
/// How many lines of each section a brief diff shows, and how much of each.
const BRIEF_LINES: usize = 4;
const BRIEF_WIDTH: usize = 110;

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
        self.paragraphs(paint).iter().map(|lines| lines.join("\n")).collect::<Vec<_>>().join("\n\n")
    }

    /// About a screen of plain text: each section's counts, and the first of its changes.
    pub(crate) fn brief(&self) -> String {
        let mut out = Vec::new();
        for paragraph in self.paragraphs(|_, text| text.to_owned()) {
            let Some((heading, rest)) = paragraph.split_first() else { continue };
            let changes: Vec<_> =
                rest.iter().filter(|line| !(heading.starts_with('[') && line.starts_with(' '))).collect();
            out.push(heading.clone());
            out.extend(
                changes.iter().take(BRIEF_LINES).map(|line| clip::head(line, BRIEF_WIDTH).into_owned()),
            );
            if changes.len() > BRIEF_LINES {
                out.push(format!("  ⋯ {} more", changes.len() - BRIEF_LINES));
            }
        }
        out.join("\n")
    }

    /// The two labels, each section, and each list of names.
    fn paragraphs(&self, paint: impl Fn(Tone, &str) -> String) -> Vec<Vec<String>> {
        let paint = |tone, text: &str| paint(tone, &text.chars().map(printable).collect::<String>());
        let mut out = Vec::new();
        for (sign, tone, side) in [("---", Tone::Removed, &self.old), ("+++", Tone::Added, &self.new)] {
            let size = format!(", {} tokens", Tokens::of(&side.text));
            out.push(paint(tone, &format!("{sign} {}", side.label)) + &paint(Tone::Note, &size));
        }
        if self.is_empty() {
            out.push(paint(Tone::Note, "The two are identical."));
            return vec![out];
        }
        let mut paragraphs = vec![out];
        paragraphs.extend(self.sections.iter().map(|section| render_section(section, &paint)));
        for (title, tone, only) in
            [("old", Tone::Removed, &self.only_old), ("new", Tone::Added, &self.only_new)]
        {
            for (what, names) in [("Files", &only.files), ("Names", &only.names)] {
                if !names.is_empty() {
                    let heading = paint(Tone::Heading, &format!("{what} only in the {title} summary"));
                    let more = if names.len() > LISTED { " …" } else { "" };
                    let list = format!("  {}{more}", names[..names.len().min(LISTED)].join(" "));
                    let count = paint(Tone::Note, &format!(" {}", names.len()));
                    paragraphs.push(vec![heading + &count, paint(tone, &list)]);
                }
            }
        }
        paragraphs
    }
}

fn render_section(section: &Section, paint: &impl Fn(Tone, &str) -> String) -> Vec<String> {
    let name = if section.name.is_empty() { "No heading" } else { &section.name };
    let heading = paint(Tone::Heading, &format!("[{name}]"));
    if section.added + section.removed == 0 {
        return vec![heading + &paint(Tone::Note, " unchanged")];
    }
    let mut out = vec![heading + &paint(Tone::Note, &format!(" +{} -{}", section.added, section.removed))];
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
    out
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
