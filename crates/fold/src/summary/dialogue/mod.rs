//! `[Dialogue]`: what the person and the agent said, in their own words and in order.

mod label;
mod notices;
mod voices;

use foldhash::HashSet;
use pifold_session::{Position, Role, width};

use self::label::{day, label};
use super::excerpt::{Excerpt, Known, Passage};
use super::page::Page;
use super::prompts::WIDEST_IDLE_REPLY;
use super::section::{Section, Step, View};
use crate::text::words;

/// Room for the note on what is left out.
const NOTE_WIDTH: usize = 44;
/// Of each kind of message, only the latest that would fill the room so many times are weighed. So a cut costs
/// the same in a session of any length.
const WEIGHED_ROOMS: usize = 3;
/// The opening of a prompt outranks any other sentence.
const OPENING_WORTH: u64 = 20_000;

#[derive(Clone, Debug, Default)]
pub struct Dialogue {
    /// Prompts, and what the person said through a tool.
    persons: Vec<Position>,
    /// Replies that end a run, and the summaries of branches.
    pub closings: Vec<Position>,
    /// Replies with words before their calls.
    pub mid_run: Vec<Position>,
    extensions: Vec<Position>,
    pub width_of_replies: usize,
}

impl Section for Dialogue {
    fn heading(&self) -> &'static str {
        "Dialogue"
    }

    fn step(&mut self, step: &Step) {
        let list = match step.message.role {
            Role::User => &mut self.persons,
            Role::ToolResult(_) if step.persons_words().is_some() => &mut self.persons,
            Role::ToolResult(_) | Role::Shell(_) => return,
            _ if step.message.texts().all(|text| text.trim().is_empty()) => return,
            Role::Extension(_) => &mut self.extensions,
            _ if step.message.calls().next().is_some() => &mut self.mid_run,
            _ => &mut self.closings,
        };
        list.push(step.position);
        if matches!(step.message.role, Role::Assistant(_)) {
            self.width_of_replies += step.message.texts().map(width).sum::<usize>();
        }
    }

    fn render(&self, view: &View, page: &mut Page) {
        let room = page.room().saturating_sub(NOTE_WIDTH);
        let of_replies = || {
            rayon::join(
                || gather(view, &self.closings, room, |at| Some(voices::closing(view, at))),
                || gather(view, &self.mid_run, room / 2, |at| Some(voices::mid_run(view, at))),
            )
        };
        let of_person =
            || (gather(view, &self.persons, room, |at| Some(voices::person(view, at))), Known::of(view));
        let ((closings, mid_run), (mut passages, known)) = rayon::join(of_replies, of_person);
        favour_openings(&mut passages, room / 2);
        passages.extend(closings.into_iter().chain(mid_run));
        passages.extend(gather(view, &self.extensions, room / 8, |at| voices::extension(view, at)));
        favour_recent(&mut passages, room);
        let excerpt = Excerpt::choose(view, passages, known, room);

        let texts: Vec<(&Passage, String)> = excerpt.texts().collect();
        let is_shown = |at: Position| {
            texts.binary_search_by_key(&at, |(passage, _)| passage.at).is_ok() || view.is_quoted(at)
        };
        if !texts.is_empty() {
            self.add_gap_note(view, page, is_shown);
        }
        let mut previous_day = None;
        for (passage, text) in &texts {
            page.add(&format!("{}{text}", label(view, passage.at, previous_day)));
            if view.history.visible(passage.at).is_some_and(|message| message.role == Role::User) {
                previous_day = day(view, passage.at);
            }
        }
    }
}

impl Dialogue {
    /// Such as `(Not shown: 3 prompts, 1 reply.)`.
    fn add_gap_note(&self, view: &View, page: &mut Page, is_shown: impl Fn(Position) -> bool) {
        let mut parts = Vec::new();
        for (list, one, many) in [(&self.persons, "prompt", "prompts"), (&self.closings, "reply", "replies")]
        {
            match view.before_cut(list, |&at| at).iter().filter(|&&at| !is_shown(at)).count() {
                0 => {}
                1 => parts.push(format!("1 {one}")),
                count => parts.push(format!("{count} {many}")),
            }
        }
        if !parts.is_empty() {
            page.add(&format!("(Not shown: {}.)", parts.join(", ")));
        }
    }
}

/// The latest of `positions` before the cut, and any older ones that are in focus, newest first. Of a message that
/// keeps coming, such as a heartbeat and its answer, only the latest is taken.
fn gather(
    view: &View,
    positions: &[Position],
    room: usize,
    passage_at: impl Fn(Position) -> Option<Passage>,
) -> Vec<Passage> {
    let (mut passages, mut seen) = (Vec::new(), HashSet::default());
    let mut left = room * WEIGHED_ROOMS;
    for &at in view.before_cut(positions, |&at| at).iter().rev() {
        if left == 0 && view.focus.is_empty() {
            break;
        }
        if left == 0 && !view.is_in_focus(at) {
            continue;
        }
        if let Some(pattern) = heartbeat(view, at) {
            let is_latest_of_its_kind = seen.insert(pattern);
            if !is_latest_of_its_kind {
                continue;
            }
        }
        if let Some(passage) = passage_at(at) {
            left = left.saturating_sub(passage.width().min(room / 4 + 1));
            passages.push(passage);
        }
    }
    passages
}

/// If `at` is a heartbeat or a reply to one, what it has in common with its repeats.
fn heartbeat(view: &View, at: Position) -> Option<u64> {
    let prompts = &view.sections.prompts;
    let prompt = prompts.in_force_at(at)?;
    if !prompts.is_heartbeat(prompt) {
        return None;
    }
    if prompt.at == at {
        return Some(prompt.pattern);
    }
    let said = view.said(at);
    (said.len() <= WIDEST_IDLE_REPLY).then(|| words::fingerprint_without_numbers(&said))
}

/// Puts the openings of `prompts`, which are newest first, before all else, as far as `room` goes.
fn favour_openings(prompts: &mut [Passage], mut room: usize) {
    for prompt in prompts.iter_mut().filter(|prompt| !prompt.sentences.is_empty()) {
        let Some(left) = room.checked_sub(width(&prompt.label) + width(prompt.text(0))) else { return };
        room = left;
        prompt.sentences[0].worth = OPENING_WORTH;
    }
}

/// A sentence is worth half as much once later talk would fill the room twice.
fn favour_recent(passages: &mut [Passage], room: usize) {
    let half_life = 2 * room + 1;
    passages.sort_by_key(|passage| passage.at);
    let mut age = 0;
    for passage in passages.iter_mut().rev() {
        let percent = (half_life * 100 / (half_life + age)) as u64;
        (0..passage.sentences.len()).for_each(|index| passage.scale(index, percent));
        age += passage.width().min(room / 4);
    }
}
