//! The sessions on the left, each with its hits, and which of them is chosen.

use std::ops::Range;

use pifold_index::{Found, Listed};
use pifold_session::SessionId;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::paint::{self, ACCENT, MATCH, colour_of};
use crate::naming::title;
use crate::terminal::{self, one_line};
use crate::wrapping;

pub const HITS_PER_SESSION: usize = 3;
/// If few sessions have hits, each shows more, up to this many in all.
const FEWEST_HITS: usize = 12;
const WHO_COLUMNS: usize = 7;
const HIT_ROWS: usize = 2;
/// How much of a snippet is shown before its first match.
const LEAD_CHARS: usize = 24;

/// What the list says of a session.
#[derive(Clone)]
pub struct Card {
    pub session: SessionId,
    pub path: String,
    pub title: String,
    /// Its project's root.
    pub project: String,
    pub project_name: String,
    pub updated: String,
    pub is_deleted: bool,
    /// Unless it is this one.
    pub machine: Option<String>,
}

struct Group {
    card: Card,
    hits: Vec<Found>,
}

/// What the cursor can be on: a hit, or a session that has none.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Stop {
    group: usize,
    hit: Option<usize>,
}

#[derive(Default)]
pub struct List {
    groups: Vec<Group>,
    stops: Vec<Stop>,
    chosen: usize,
    /// The first stop on the screen.
    top: usize,
    /// How many stops the screen last had.
    page: usize,
}

impl Card {
    fn of_session(listed: &Listed) -> Self {
        Self {
            session: SessionId(listed.session.clone()),
            path: listed.path.clone(),
            title: title(&listed.name, &listed.first_prompt).to_owned(),
            project: listed.project.clone(),
            project_name: listed.project_name.clone(),
            updated: listed.updated.clone(),
            is_deleted: listed.deleted,
            machine: listed.machine.clone(),
        }
    }

    fn of_hit(hit: &Found) -> Self {
        Self {
            session: SessionId(hit.session.clone()),
            path: hit.path.clone(),
            title: title(&hit.session_name, &hit.first_prompt).to_owned(),
            project: hit.project.clone(),
            project_name: hit.project_name.clone(),
            updated: hit.updated.clone(),
            is_deleted: hit.deleted,
            machine: hit.machine.clone(),
        }
    }

    pub fn heading(&self, columns: usize) -> String {
        let title = if self.title.is_empty() { "(no prompt)" } else { &self.title };
        wrapping::clipped(&one_line(title, usize::MAX), columns)
    }

    pub fn particulars(&self) -> Vec<Span<'static>> {
        let (project, time) = (one_line(&self.project_name, 30), terminal::local_time(&self.updated));
        let mut spans = vec![Span::styled(project, ACCENT), format!(" · {time}").dim()];
        if let Some(machine) = &self.machine {
            spans.push(format!(" · on {}", one_line(machine, 16)).dim());
        }
        if self.is_deleted {
            spans.extend([" · ".dim(), "file deleted".yellow()]);
        }
        spans
    }
}

impl List {
    /// `sessions` first, and then those that only `hits` are in, each where its best hit stands.
    pub fn of<'a>(sessions: impl Iterator<Item = &'a Listed>, hits: Vec<Found>) -> Self {
        let mut groups =
            Vec::from_iter(sessions.map(|listed| Group { card: Card::of_session(listed), hits: Vec::new() }));
        for hit in hits {
            match groups
                .iter_mut()
                .find(|group| group.card.path == hit.path && group.card.session.0 == hit.session)
            {
                Some(group) => group.hits.push(hit),
                None => groups.push(Group { card: Card::of_hit(&hit), hits: vec![hit] }),
            }
        }
        let (mut stops, share) = (Vec::new(), HITS_PER_SESSION.max(FEWEST_HITS / groups.len().max(1)));
        for (group, Group { hits, .. }) in groups.iter().enumerate() {
            if hits.is_empty() {
                stops.push(Stop { group, hit: None });
            }
            stops.extend((0..hits.len().min(share)).map(|hit| Stop { group, hit: Some(hit) }));
        }
        Self { groups, stops, ..Self::default() }
    }

    pub fn sessions(&self) -> usize {
        self.groups.len()
    }

    pub fn hits(&self) -> impl Iterator<Item = &Found> {
        self.groups.iter().flat_map(|group| &group.hits)
    }

    pub fn chosen(&self) -> Option<(&Card, Option<&Found>)> {
        let Stop { group, hit } = *self.stops.get(self.chosen)?;
        let Group { card, hits } = &self.groups[group];
        Some((card, hit.map(|hit| &hits[hit])))
    }

    pub fn step(&mut self, steps: isize) {
        self.chosen = self.chosen.saturating_add_signed(steps).min(self.stops.len().saturating_sub(1));
    }

    pub fn turn_page(&mut self, pages: isize) {
        self.step(pages * self.page.max(1).cast_signed());
    }

    /// What a screen of this size shows, scrolled no more than it takes to show the cursor.
    pub fn rows(&mut self, columns: usize, height: usize) -> Vec<Line<'static>> {
        if self.stops.is_empty() {
            return Vec::new();
        }
        self.top = self.top.clamp(self.chosen.saturating_sub(height), self.chosen);
        while self.top < self.chosen && self.rows_of(self.top..self.chosen + 1, columns).len() > height {
            self.top += 1;
        }
        let end = self.stops.len().min(self.top + height.div_ceil(2).max(self.chosen + 1 - self.top));
        let rows = self.rows_of(self.top..end, columns);
        self.page = (end - self.top) * height / rows.len().max(height).max(1);
        rows
    }

    fn rows_of(&self, stops: Range<usize>, columns: usize) -> Vec<Line<'static>> {
        let (mut rows, room) = (Vec::new(), columns.saturating_sub(3));
        for number in stops.clone() {
            let Stop { group, hit } = self.stops[number];
            let Group { card, hits } = &self.groups[group];
            let is_chosen = number == self.chosen;
            if number == stops.start || self.stops[number - 1].group != group {
                if number > stops.start {
                    rows.push(Line::default());
                }
                let has_cursor = is_chosen && hit.is_none();
                rows.push(paint::beside_cursor(has_cursor, vec![card.heading(room).bold()]));
                rows.push(paint::beside_cursor(has_cursor, card.particulars()));
            }
            if let Some(hit) = hit {
                rows.extend(
                    hit_rows(&hits[hit], room).into_iter().map(|row| paint::beside_cursor(is_chosen, row)),
                );
            }
        }
        rows
    }
}

fn hit_rows(hit: &Found, columns: usize) -> Vec<Vec<Span<'static>>> {
    let who = match (hit.role.as_str(), &hit.tool) {
        ("user", _) => "you",
        ("assistant", _) => "agent",
        (role, tool) => tool.as_deref().unwrap_or(role),
    };
    let mut who = wrapping::padded(&one_line(who, WHO_COLUMNS - 1), WHO_COLUMNS);
    let room = columns.saturating_sub(who.width());

    let unmarked = |text: &str| match hit.role.as_str() {
        "assistant" => paint::plain(text).replace("**", ""),
        _ => paint::plain(text),
    };
    let first = hit.marks.first().map_or(0, |&[start, _]| start);
    let lead =
        hit.snippet[..first].char_indices().rev().nth(LEAD_CHARS.min(room / 2)).map_or(0, |(at, _)| at);
    let start =
        if lead == 0 { 0 } else { hit.snippet[lead..first].find(' ').map_or(lead, |at| lead + at + 1) };
    let (mut text, mut marks, mut copied) =
        (String::from(if start > 0 { "…" } else { "" }), Vec::new(), start);
    for &[from, to] in &hit.marks {
        text += &unmarked(&hit.snippet[copied..from]);
        let mark = text.len();
        text += &paint::plain(&hit.snippet[from..to]);
        marks.push((mark..text.len(), MATCH));
        copied = to;
    }
    text += &unmarked(&hit.snippet[copied..]);

    let (wrapped, mut rows) = (wrapping::rows(&text, room.saturating_sub(1)), Vec::new());
    for row in wrapped.iter().take(HIT_ROWS).cloned() {
        let label = Span::styled(std::mem::replace(&mut who, " ".repeat(WHO_COLUMNS)), colour_of(&hit.role));
        rows.push([vec![label], paint::spans(&text, row, Style::new(), &marks)].concat());
    }
    if wrapped.len() > HIT_ROWS {
        rows[HIT_ROWS - 1].push("…".into());
    }
    rows
}
