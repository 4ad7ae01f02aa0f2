//! `[Working files]`: the latest known text of the parts of files that the agent is working on.

mod files;
mod heat;

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::HashSet;
use pifold_session::{Tokens, strings_in, width};

use self::files::File;
pub use self::files::Working;
use super::page::Page;
use super::section::{Section, Step, View};
use crate::Params;
use crate::file_text::{FileText, Part};
use crate::text::quote;

const CHUNK_LINES: usize = 6;
/// Only a chunk that is wider than this is worth less for its width. Else closing braces would come first.
const WIDE_CHUNK: usize = 360;
/// The widest that `same file, lines 30-52:` gets, and what `, as of #57` adds to a file's first header.
const HEADER_WIDTH: usize = 28;
const AS_OF_WIDTH: usize = 12;
/// A quoted line's indent and its end.
const LINE_MARGIN: usize = 3;

/// The section's share of a summary's `budget`. The other sections are served first, the more so in a
/// large room.
pub fn share(budget: Tokens, params: &Params) -> usize {
    let for_others = params.room.percent(15).clamp(Tokens(2400), Tokens(4000));
    (budget - for_others).min(budget.percent(65)).width()
}

/// A known part of a file.
struct Stretch<'a> {
    file: &'a File,
    part: &'a Part,
    lines: Vec<&'a str>,
}

/// A few lines of a stretch, which are shown or left out together.
struct Chunk {
    stretch: usize,
    lines: Range<usize>,
    width: usize,
    /// The chance that an edit quotes them, for the room that they take.
    worth: u64,
}

impl Section for Working {
    fn heading(&self) -> &'static str {
        "Working files"
    }

    fn step(&mut self, step: &Step) {
        self.take(step);
    }

    fn render(&self, view: &View, page: &mut Page) {
        let texts: Vec<(&File, FileText)> =
            self.newest_first().map(|file| (file, file.text(view.history))).collect();
        let (mut stretches, mut chunks) = (Vec::new(), Vec::new());
        for (file, text) in &texts {
            for (part, heat) in text.parts.iter().zip(heat::of_lines(view.history, file, text)) {
                let lines: Vec<&str> = part.text.split('\n').collect();
                chunks.extend(chunks_of(stretches.len(), &lines, &heat));
                stretches.push(Stretch { file, part, lines });
            }
        }
        let chosen = choose(view, &stretches, chunks, page.room());

        let mut previous_path = "";
        for run in
            chosen.chunk_by(|one, next| one.stretch == next.stretch && one.lines.end == next.lines.start)
        {
            let Stretch { file, part, lines } = &stretches[run[0].stretch];
            let range = run[0].lines.start..run[run.len() - 1].lines.end;
            let numbers = |first: usize| format!(", lines {}-{}", first + range.start, first + range.end - 1);
            let place = part.first_line.map(numbers).unwrap_or_default();
            let header = match file.path == previous_path {
                true if place.is_empty() => "same file, elsewhere".to_owned(),
                true => format!("same file{place}"),
                false => format!(
                    "file {}{place}, as of {}",
                    quote::line(&file.path, 200),
                    view.pointer(file.last_use())
                ),
            };
            let text = quote::block(&format!("\n{}", lines[range].join("\n")));
            if !text.is_empty() && page.add(&format!("{header}:{text}")) {
                previous_path = &file.path;
            }
        }
    }
}

fn chunks_of(stretch: usize, lines: &[&str], heat: &[u64]) -> impl Iterator<Item = Chunk> {
    (0..lines.len()).step_by(CHUNK_LINES).map(move |start| {
        let range = start..lines.len().min(start + CHUNK_LINES);
        let width: usize = lines[range.clone()].iter().map(|line| width(line) + LINE_MARGIN).sum();
        let mean_heat = heat[range.clone()].iter().sum::<u64>() / range.len() as u64;
        Chunk { stretch, lines: range, width, worth: mean_heat / width.max(WIDE_CHUNK) as u64 }
    })
}

/// The worthiest of `chunks` that fit in `room` and that the kept tail does not show, in the files' order.
/// Files that were only read get half of it at most.
fn choose(view: &View, stretches: &[Stretch], mut chunks: Vec<Chunk>, mut room: usize) -> Vec<Chunk> {
    let tail = lines_in_tail(view);
    let (mut edges, mut named) = (HashSet::default(), HashSet::default());
    let mut room_for_unchanged = room / 2;
    chunks.sort_by_key(|chunk| Reverse(chunk.worth));
    chunks.retain(|chunk| {
        let Stretch { file, lines, .. } = &stretches[chunk.stretch];
        let ends = [(chunk.stretch, chunk.lines.start), (chunk.stretch, chunk.lines.end)];
        let joins = ends.iter().filter(|end| edges.contains(*end)).count();
        let lines = lines[chunk.lines.clone()].iter().map(|line| line.trim());
        let mut telling = lines.filter(|line| line.contains(char::is_alphanumeric)).peekable();
        let is_shown = telling.peek().is_some() && telling.clone().all(|line| tail.contains(line));
        let is_scrap = joins == 0 && (telling.peek().is_none() || room < WIDE_CHUNK);

        let name = if named.contains(&file.path) { 0 } else { width(&file.path) + AS_OF_WIDTH };
        let cost = (HEADER_WIDTH + name + chunk.width).saturating_sub(joins * HEADER_WIDTH);
        let unchanged = if file.last_change().is_none() { cost } else { 0 };
        if is_shown || is_scrap || cost > room || unchanged > room_for_unchanged {
            return false;
        }
        room -= cost;
        // What fits in less than a wide chunk's room would only be scraps.
        room_for_unchanged =
            Some(room_for_unchanged - unchanged).filter(|&left| left >= WIDE_CHUNK).unwrap_or(0);
        edges.extend(ends);
        named.insert(&file.path);
        true
    });
    chunks.sort_by_key(|chunk| (chunk.stretch, chunk.lines.start));
    chunks
}

fn lines_in_tail<'a>(view: &View<'a>) -> HashSet<&'a str> {
    let mut lines = HashSet::default();
    let mut add = |text: &'a str| lines.extend(text.lines().map(str::trim));
    for message in view.cut.until(view.history.end()).filter_map(|at| view.history.sent(at)) {
        message.texts().for_each(&mut add);
        message.calls().for_each(|call| strings_in(&call.arguments, &mut add));
    }
    lines
}
