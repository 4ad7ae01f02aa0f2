//! How likely the next edits are to quote each line of a file.
//!
//! Each use of the file gives heat that fades with age. Some is shared among all its lines, so that a line of
//! a short file gets more. Some goes to the lines that the use was about, and to their neighbours. And since
//! one edit is often followed by its like, some goes to lines that hold what the last edits took out.

use pifold_session::Position;

use super::files::File;
use crate::act::{Effect, is_same_file};
use crate::file_text::{FileText, Part, Touch};
use crate::history::History;

const UNIT: u64 = 1 << 32;
/// Heat is halved after so many entries.
const HALF_LIFE_ENTRIES: u64 = 20;
const USES_COUNTED: usize = 6;
const EDITS_ECHOED: usize = 3;
/// How much of a line's heat its neighbour has, in percent.
const NEIGHBOUR_PERCENT: u64 = 75;
/// Heat is shared among at least so many lines, since an edit quotes several.
const FEWEST_LINES: u64 = 30;

/// The heat of each line of each part of `text`, which is that of `file`.
pub fn of_lines(history: &History, file: &File, text: &FileText) -> Vec<Vec<u64>> {
    let heat = |at: Position, is_change: bool| {
        let age = (history.end().index() - at.index()) as u64;
        UNIT * if is_change { 2 } else { 1 } / (HALF_LIFE_ENTRIES + age)
    };
    let lines: usize = text.parts.iter().map(|part| part.touches.len()).sum();
    let whole: u64 =
        file.uses.iter().rev().take(USES_COUNTED).map(|each| heat(each.at, each.is_change)).sum();
    let shared = whole / (FEWEST_LINES + lines as u64);

    let echo = |(at, removed)| {
        let places = text.parts.iter().map(|part| part.text.matches(removed).count() as u64).sum::<u64>();
        (places > 0).then(|| (removed, heat(at, true) / (1 + places)))
    };
    let echoes: Vec<(&str, u64)> = last_removals(history, file).filter_map(echo).collect();

    let own = |(line, touch): (&str, &Touch)| {
        let echoed = echoes.iter().filter(|(removed, _)| line.contains(removed)).map(|(_, heat)| heat);
        heat(touch.at, touch.is_change) / (FEWEST_LINES + touch.span as u64) + echoed.sum::<u64>()
    };
    let of_part = |part: &Part| {
        let own = part.text.split('\n').zip(&part.touches).map(own).collect();
        spread(own).into_iter().map(|heat| heat + shared).collect()
    };
    text.parts.iter().map(of_part).collect()
}

fn spread(mut heat: Vec<u64>) -> Vec<u64> {
    for line in 1..heat.len() {
        heat[line] = heat[line].max(heat[line - 1] * NEIGHBOUR_PERCENT / 100);
    }
    for line in (1..heat.len()).rev() {
        heat[line - 1] = heat[line - 1].max(heat[line] * NEIGHBOUR_PERCENT / 100);
    }
    heat
}

/// What the last edits of `file` took out, such as an old name, each with the edit's result.
fn last_removals<'a>(history: &'a History, file: &File) -> impl Iterator<Item = (Position, &'a str)> {
    let acts = file.uses.iter().rev().filter(|each| each.is_change).flat_map(|each| history.acts(each.at));
    let removals = acts.flat_map(|act| {
        let changes = if let Effect::Edit(changes) = act.effect { changes } else { Vec::new() };
        let own = changes.into_iter().filter(|change| is_same_file(change.path, &file.path));
        own.filter_map(move |change| Some((act.result_at, first_difference(change.texts?))))
    });
    removals.take(EDITS_ECHOED).filter_map(|(at, removed)| Some((at, removed?)))
}

/// The word of `old` at which `new` first differs from it or, if that is short, a few characters around it.
fn first_difference<'a>((old, new): (&'a str, &str)) -> Option<&'a str> {
    const SHORT: usize = 3;
    let at = old.floor_char_boundary(old.bytes().zip(new.bytes()).position(|(old, new)| old != new)?);
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    let start = old[..at].trim_end_matches(is_in_word).len();
    let end = old.len() - old[at..].trim_start_matches(is_in_word).len();
    let around = old.floor_char_boundary(at.saturating_sub(SHORT))..old.ceil_char_boundary(at + SHORT);
    let removed = &old[if end - start > SHORT { start..end } else { around }];
    (!removed.contains('\n') && removed.trim().len() > SHORT).then_some(removed)
}
