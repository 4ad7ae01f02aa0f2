//! Two summaries, compared section by section.

mod lines;
mod names;
mod render;
mod sections;

use serde::Serialize;
use similar::TextDiff;

pub(crate) use self::lines::{Change, Line};
use self::names::Names;
pub use self::render::Tone;

/// One of the two summaries.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Side {
    /// Which summary it is, in words.
    pub label: String,
    /// The summary.
    pub text: String,
}

impl Side {
    /// What the first cut of a branch is compared with.
    pub fn nothing() -> Self {
        Self { label: "no summary".to_owned(), text: String::new() }
    }
}

/// How two summaries differ.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diff {
    pub(crate) old: Side,
    pub(crate) new: Side,
    pub(crate) sections: Vec<Section>,
    pub(crate) only_old: Names,
    pub(crate) only_new: Names,
}

/// The lines under one heading, from both sides.
#[derive(Debug, Serialize)]
pub(crate) struct Section {
    /// Empty for text that comes before any heading.
    pub name: String,
    pub added: usize,
    pub removed: usize,
    pub lines: Vec<Line>,
}

impl Diff {
    /// Compares two summaries. Sections are matched by name, whether written `[Goal]` or `## Goal`.
    pub fn of(old: Side, new: Side) -> Self {
        let compare = |(name, old, new): (&str, Vec<_>, Vec<_>)| {
            let lines = lines::compare(&old, &new);
            let count = |change| lines.iter().filter(|line| line.change == change).count();
            Section {
                name: name.to_owned(),
                added: count(Change::Added),
                removed: count(Change::Removed),
                lines,
            }
        };
        let sections = sections::side_by_side(&old.text, &new.text).into_iter().map(compare).collect();
        let (only_old, only_new) = Names::unshared(&old.text, &new.text);
        Self { old, new, sections, only_old, only_new }
    }

    /// Whether the two are the same, byte for byte.
    pub fn is_empty(&self) -> bool {
        self.old.text == self.new.text
    }

    /// The difference as `diff -u` prints it, for summaries saved with a final newline.
    pub fn unified(&self) -> String {
        let file =
            |side: &Side| if side.text.is_empty() { String::new() } else { format!("{}\n", side.text) };
        let (old, new) = (file(&self.old), file(&self.new));
        TextDiff::from_lines(&old, &new).unified_diff().header(&self.old.label, &self.new.label).to_string()
    }
}
