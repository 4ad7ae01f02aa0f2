//! `[Dialogue]`: what the person and the agent said, word for word and in order.

use std::collections::BTreeMap;

use jiff::civil::Date;
use pifold_session::{Position, Role, width};

use super::goal::fit_prompt;
use super::label::{day, label};
use super::page::Page;
use super::section::{Section, Step, View};
use crate::text::{clip, prompt, quote};

/// Enough letters of a prompt to recognise it by, in any script.
const OPENING_LETTERS: usize = 52;
/// Most prompts are no longer than this.
const SHORT_PROMPT_WIDTH: usize = 280;
const PROMPT_WIDTH: usize = 1200;
const REPLY_OPENING_WIDTH: usize = 200;
const SEE_GOAL: &str = "(see Goal)";
/// Less of a reply than this says nothing.
const SHORTEST_REPLY_WIDTH: usize = 64;
/// The note on what is left out, and the date on the oldest prompt that is not.
const OVERHEAD: usize = 56;

#[derive(Clone, Debug, Default)]
pub struct Dialogue {
    prompts: Vec<Position>,
    /// Replies with words in them, and what extensions and branch summaries said.
    replies: Vec<Position>,
    /// Those of the replies that end a run, and so report on it.
    closings: Vec<Position>,
}

impl Section for Dialogue {
    fn heading(&self) -> &'static str {
        "Dialogue"
    }

    fn step(&mut self, step: &Step) {
        match step.message.role {
            Role::User => self.prompts.push(step.position),
            Role::ToolResult(_) | Role::Shell(_) => {}
            _ if step.message.texts().all(|text| text.trim().is_empty()) => {}
            _ => {
                self.replies.push(step.position);
                self.closings.extend(step.message.calls().next().is_none().then_some(step.position));
            }
        }
    }

    /// Room for the opening of every prompt.
    fn claim(&self, view: &View) -> usize {
        let room = view.budget.width();
        let mut script = Script { view, room, texts: BTreeMap::new() };
        script.open_prompts(view.before_cut(&self.prompts, |&at| at));
        room - script.room + OVERHEAD + 2 * REPLY_OPENING_WIDTH
    }

    fn render(&self, view: &View, page: &mut Page) {
        let [prompts, replies, closings] =
            [&self.prompts, &self.replies, &self.closings].map(|list| view.before_cut(list, |&at| at));
        let room = page.room().saturating_sub(OVERHEAD);
        let mut script = Script { view, room, texts: BTreeMap::new() };

        // Room goes out in this order, newest first at each step. So the oldest replies are the first to be
        // clipped, and then the oldest prompts.
        script.widen(
            &replies[replies.len().saturating_sub(1)..],
            (room / 8).clamp(SHORTEST_REPLY_WIDTH, REPLY_OPENING_WIDTH),
        );
        if !view.focus.is_empty() {
            script.widen_focus(prompts.iter().chain(replies).copied(), room / 2);
        }
        script.open_prompts(prompts);
        script.widen(&closings[closings.len().saturating_sub(1)..], script.room / 3);
        script.widen(prompts, SHORT_PROMPT_WIDTH);
        script.widen(&closings[closings.len().saturating_sub(3)..], script.room / 4);
        script.widen(prompts, PROMPT_WIDTH);
        script.widen(closings, REPLY_OPENING_WIDTH);
        script.widen(prompts, usize::MAX);
        script.widen(replies, usize::MAX);

        let shown_prompts = script.texts.keys().filter(|at| prompts.binary_search(at).is_ok()).count();
        let left_out = [prompts.len() - shown_prompts, replies.len() + shown_prompts - script.texts.len()];
        if let Some(note) = gap_note(left_out).filter(|_| !script.texts.is_empty()) {
            page.add(&note);
        }
        let mut previous_day = None;
        for (&at, text) in &script.texts {
            page.add(&format!("{}{text}", label(view, at, previous_day)));
            if prompts.binary_search(&at).is_ok() {
                previous_day = day(view, at);
            }
        }
    }
}

/// The lines chosen so far, and the room that is left.
struct Script<'a> {
    view: &'a View<'a>,
    room: usize,
    texts: BTreeMap<Position, String>,
}

impl Script<'_> {
    fn open_prompts(&mut self, prompts: &[Position]) {
        for (index, &at) in prompts.iter().enumerate().rev() {
            let mut text = opening(&self.view.said(at));
            let has_opening =
                |quoted| quote::line(quoted, text.len()).starts_with(text.trim_end_matches(clip::MARK));
            if text.len() > SEE_GOAL.len() && self.view.in_goal(at).is_some_and(has_opening) {
                text = SEE_GOAL.to_owned();
            }
            let previous_day = index.checked_sub(1).and_then(|previous| day(self.view, prompts[previous]));
            if !self.set(at, text, previous_day) {
                return;
            }
        }
    }

    /// Lets each of `positions`, newest first, grow to `limit`, until the room runs out.
    fn widen(&mut self, positions: &[Position], limit: usize) {
        const WORTH_SHOWING: usize = 24;
        for &at in positions.iter().rev() {
            let cost = self.texts.get(&at).map_or(0, |text| width(text));
            let label = if self.texts.contains_key(&at) { 0 } else { width(&label(self.view, at, None)) + 1 };
            let available = (self.room + cost).saturating_sub(label);
            if available < (cost + WORTH_SHOWING).max(SHORTEST_REPLY_WIDTH) {
                return;
            }
            let is_prompt = self.view.history.visible(at).is_some_and(|message| message.role == Role::User);
            let (said, room) = (self.view.said(at), limit.min(available));
            if room <= cost.max(SHORTEST_REPLY_WIDTH - 1) {
                continue;
            }
            let text = if is_prompt { fit_old_prompt(&said, room) } else { fit_reply(&said, room) };
            let in_goal = self.view.in_goal(at).filter(|_| is_prompt);
            if in_goal.is_none_or(|quoted| says_more(&text, quoted)) {
                self.set(at, text, None);
            }
        }
    }

    fn widen_focus(&mut self, positions: impl Iterator<Item = Position>, share: usize) {
        let mut in_focus: Vec<_> =
            positions.filter(|&at| self.view.focus.is_in(&self.view.said(at))).collect();
        in_focus.sort_unstable();
        let withheld = self.room.saturating_sub(share);
        self.room -= withheld;
        self.widen(&in_focus, PROMPT_WIDTH);
        self.room += withheld;
    }

    /// Shows `text` at `at`, unless more is shown there already. False if it does not fit.
    fn set(&mut self, at: Position, text: String, previous_day: Option<Date>) -> bool {
        let cost = match self.texts.get(&at) {
            Some(old) if width(old) >= width(&text) => return true,
            Some(old) => width(&text) - width(old),
            None => width(&label(self.view, at, previous_day)) + width(&text) + 1,
        };
        let Some(room) = self.room.checked_sub(cost) else { return false };
        self.room = room;
        self.texts.insert(at, text);
        true
    }
}

/// Whether `text` is worth its room beside `quoted`, which is of the same prompt.
fn says_more(text: &str, quoted: &str) -> bool {
    let is_clipped = |text: &str| text.contains(clip::MARK);
    width(text) > 2 * width(quoted) || (is_clipped(quoted) && !is_clipped(text))
}

/// Such as `(Not shown: 3 prompts, 1 reply.)`.
fn gap_note(counts: [usize; 2]) -> Option<String> {
    let nouns = [("prompt", "prompts"), ("reply", "replies")];
    let counted = |(count, (one, many))| format!("{count} {}", if count == 1 { one } else { many });
    let parts: Vec<String> =
        counts.into_iter().zip(nouns).filter(|&(count, _)| count > 0).map(counted).collect();
    (!parts.is_empty()).then(|| format!("(Not shown: {}.)", parts.join(", ")))
}

/// The start of a prompt and, if that is a paste or an attached file's path, the person's words after it.
fn opening(said: &str) -> String {
    const LONGEST_WORD: usize = 16;
    const LONGEST_OPENING: usize = 200;
    let mut letters = said.char_indices().filter(|(_, character)| character.is_alphanumeric());
    let enough = letters.nth(OPENING_LETTERS).map_or(said.len(), |(at, _)| at);
    let rest_of_word = said[enough..].find(char::is_whitespace).unwrap_or(said.len() - enough);
    let end = enough + if rest_of_word < LONGEST_WORD { rest_of_word } else { 0 };
    let start = quote::start(said, end, LONGEST_OPENING);
    match prompt::words_after_paste(said) {
        Some(own) => format!("{start} {}", quote::line(own, 2 * OPENING_LETTERS)),
        None if start.is_empty() => "(no text)".to_owned(),
        None => start,
    }
}

/// With little room, a prompt's start reads better than its two ends.
fn fit_old_prompt(said: &str, room: usize) -> String {
    if room <= SHORT_PROMPT_WIDTH && width(said) > room && prompt::without_pastes(said).is_none() {
        let own = prompt::words_after_paste(said).map(|own| quote::line(own, room / 2));
        let own = own.map_or(String::new(), |own| format!(" {own}"));
        return quote::line(said, room - width(&own)) + &own;
    }
    fit_prompt(said, room)
}

fn fit_reply(said: &str, room: usize) -> String {
    if room <= REPLY_OPENING_WIDTH {
        return quote::line(said, room);
    }
    clip::head_and_tail(&quote::block(said.trim_start()), room, clip::GAP).into_owned()
}
