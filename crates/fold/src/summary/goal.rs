//! `[Goal]`: the request being worked on, the first real one, and the changes of scope between them.

use pifold_session::{Position, Role, width};

use super::page::Page;
use super::section::{Section, Step, View};
use crate::text::{clip, prompt, quote};

const FIRST_REQUEST_WIDTH: usize = 12_000;
const SCOPE_CHANGE_WIDTH: usize = 140;
const SCOPE_CHANGES: usize = 5;
/// The heading, a pointer and a label.
const OVERHEAD: usize = 32;

#[derive(Debug, Default)]
pub struct Goal {
    first: Option<Position>,
    current: Option<Position>,
    /// The latest prompt of any kind, for a session that has no real request.
    latest: Option<Position>,
    /// Requests whose work began in a file that the work before them had not touched.
    scope_changes: Vec<Position>,
    scope_files: Vec<String>,
    current_has_edited: bool,
}

impl Section for Goal {
    fn heading(&self) -> &'static str {
        "Goal"
    }

    fn step(&mut self, step: &Step) {
        if step.message.role == Role::User {
            self.latest = Some(step.position);
            if prompt::is_request(&step.message.prose()) {
                self.first.get_or_insert(step.position);
                self.current = Some(step.position);
                self.current_has_edited = false;
            }
        }
        let edits = step.acts.iter().filter(|act| !act.failed && act.effect.changes_files());
        for path in edits.flat_map(|act| act.effect.paths()) {
            let name = path.rsplit('/').next().unwrap_or(path);
            let is_new = !self.scope_files.iter().any(|known| known == name);
            if is_new && !self.current_has_edited {
                self.scope_changes.extend(self.current);
                self.scope_files.clear();
            }
            if is_new && self.scope_files.len() < 64 {
                self.scope_files.push(name.to_owned());
            }
            self.current_has_edited = true;
        }
    }

    /// The current request goes in whole if it can. One that cannot must leave room for the rest.
    fn claim(&self, view: &View) -> usize {
        let Some(current) = self.request().filter(|&current| current < view.cut) else { return 0 };
        let whole = width(&quote::block(&view.said(current))) + OVERHEAD;
        let budget = view.budget.width();
        if whole + OVERHEAD * 8 > budget { budget / 3 } else { whole + budget / 20 }
    }

    fn render(&self, view: &View, page: &mut Page) {
        let Some(current) = self.request() else { return };
        let first = self.first.filter(|&first| first < current && first < view.cut);
        if current < view.cut {
            let is_whole = width(&quote::block(&view.said(current))) + OVERHEAD / 2 <= page.room();
            let room = if is_whole || first.is_none() { page.room() } else { page.room() * 4 / 5 };
            add(view, page, current, "now", room);
        } else if first.is_some() {
            page.add(&format!("{} now: {}", view.pointer(current), quote::line(&view.said(current), 80)));
        }
        let between = |change: &&Position| first.is_some_and(|first| first < **change) && **change < current;
        let changes = view.before_cut(&self.scope_changes, |&at| at).iter().rev().filter(between);
        if let Some(first) = first {
            let room = if changes.clone().next().is_some() { page.room() * 3 / 5 } else { page.room() };
            add(view, page, first, "first", room.min(FIRST_REQUEST_WIDTH));
        }
        page.add_latest(changes.take(SCOPE_CHANGES).map(|&change| {
            format!("{} then: {}", view.pointer(change), quote::line(&view.said(change), SCOPE_CHANGE_WIDTH))
        }));
    }
}

impl Goal {
    fn request(&self) -> Option<Position> {
        self.current.or(self.latest)
    }
}

fn add(view: &View, page: &mut Page, position: Position, label: &str, room: usize) {
    let start = format!("{} {label}: ", view.pointer(position));
    let text = fit_prompt(&view.said(position), room.saturating_sub(start.len()));
    if text.contains(char::is_alphanumeric) {
        page.add(&(start + &text));
    }
}

/// A prompt, quoted within `room`. Pastes go first, and then the middle.
pub fn fit_prompt(text: &str, room: usize) -> String {
    let mut quoted = quote::block(text);
    if width(&quoted) > room
        && let Some(own_words) = prompt::without_pastes(text)
    {
        quoted = quote::block(&own_words);
    }
    clip::head_and_tail(&quoted, room, " […] ").into_owned()
}
