//! `[Goal]`: the request being worked on, the first real one, and the changes of scope between them.

use std::cmp::Reverse;

use pifold_session::{Position, Role, width};

use super::page::Page;
use super::section::{Pointers, Section, Step, View};
use crate::text::{clip, prompt, quote};

const FIRST_REQUEST_WIDTH: usize = 12_000;
const SCOPE_CHANGE_WIDTH: usize = 140;
const SCOPE_CHANGES: usize = 5;
/// A request this short, such as "yes, do them all", makes no sense without what it answers.
const TERSE_WIDTH: usize = 48;
const ANSWERED_WIDTH: usize = 400;
/// The heading, a pointer and a label.
const OVERHEAD: usize = 32;

/// A stretch of work that began in a file which the work before it had not touched.
#[derive(Clone, Debug)]
struct Scope {
    request: Position,
    edits: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Goal {
    first: Option<Position>,
    current: Option<Position>,
    /// The latest prompt of any kind, for a session that has no real request.
    latest: Option<Position>,
    /// The requests since the last edit, each with how much the person wrote.
    unacted: Vec<(usize, Position)>,
    scopes: Vec<Scope>,
    scope_files: Vec<String>,
}

impl Section for Goal {
    fn heading(&self) -> &'static str {
        "Goal"
    }

    fn step(&mut self, step: &Step) {
        if step.message.role == Role::User {
            self.latest = Some(step.position);
            let said = step.message.prose();
            if prompt::is_request(&said) {
                self.first.get_or_insert(step.position);
                self.current = Some(step.position);
                self.unacted.push((prompt::own_width(&said).min(SCOPE_CHANGE_WIDTH), step.position));
            }
        }
        let edits = step.acts.iter().filter(|act| !act.failed && act.effect.changes_files());
        edits.flat_map(|act| act.effect.paths()).for_each(|path| self.step_edit(path));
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
            add_current(view, page, current, first.is_some());
        } else if first.is_some() {
            page.add(&format!("{} now: {}", view.pointer(current), quote::line(&view.said(current), 80)));
        }
        if !view.params.focus.trim().is_empty() {
            page.add(&format!("asked to keep: {}", quote::line(&view.params.focus, page.room() / 3)));
        }
        let Some(first) = first else { return };
        let is_between = |scope: &&Scope| first < scope.request && scope.request < current.min(view.cut);
        let mut scopes: Vec<&Scope> = self.scopes.iter().filter(is_between).collect();
        let room = if scopes.is_empty() { page.room() } else { page.room() * 3 / 5 };
        add(view, page, first, "first", room.min(FIRST_REQUEST_WIDTH));

        // The latest change of scope matters most, and then those that led to the most work.
        let latest = scopes.pop();
        scopes.sort_unstable_by_key(|scope| Reverse((scope.edits, scope.request)));
        page.add_best(latest.into_iter().chain(scopes).take(SCOPE_CHANGES).map(
            |&Scope { request, .. }| {
                let text = quote::line(&prompt::own_words(&view.said(request)), SCOPE_CHANGE_WIDTH);
                (request, format!("{} then: {text}", view.pointer(request)))
            },
        ));
    }
}

impl Goal {
    fn request(&self) -> Option<Position> {
        self.current.or(self.latest)
    }

    fn step_edit(&mut self, path: &str) {
        /// A plan is often talked over before "go ahead", so the fullest of so many requests names it.
        const DISCUSSED: usize = 3;
        const FILES_REMEMBERED: usize = 64;
        let name = path.rsplit('/').next().unwrap_or(path);
        let is_new = !self.scope_files.iter().any(|known| known == name);
        if let Some((_, request)) = self.unacted.drain(..).rev().take(DISCUSSED).max().filter(|_| is_new) {
            self.scopes.push(Scope { request, edits: 0 });
            self.scope_files.clear();
        }
        if is_new && self.scope_files.len() < FILES_REMEMBERED {
            self.scope_files.push(name.to_owned());
        }
        if let Some(scope) = self.scopes.last_mut() {
            scope.edits += 1;
        }
    }
}

fn add_current(view: &View, page: &mut Page, current: Position, shares_page: bool) {
    let size = width(&quote::block(&view.said(current)));
    let is_whole = size + OVERHEAD / 2 <= page.room();
    let room = if is_whole || !shares_page { page.room() } else { page.room() * 4 / 5 };
    add(view, page, current, if view.pointers == Pointers::ByHash { "last" } else { "now" }, room);

    let before = Position::FIRST.until(current).rev().find(|&at| view.history.visible(at).is_some());
    let is_reply = |&at: &Position| {
        view.history.visible(at).is_some_and(|message| matches!(message.role, Role::Assistant(_)))
    };
    if let Some(answered) = before.filter(is_reply).filter(|_| size < TERSE_WIDTH) {
        let ending = quote::ending(&view.said(answered), ANSWERED_WIDTH.min(page.room() / 3));
        if ending.contains(char::is_alphanumeric) {
            page.add(&format!("{} in answer to: {ending}", view.pointer(answered)));
        }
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
    clip::head_and_tail(&quoted, room, clip::GAP).into_owned()
}
