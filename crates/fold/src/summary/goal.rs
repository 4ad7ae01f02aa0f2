//! `[Goal]`: the request being worked on, the first real one, and the changes of scope between them.

use std::cmp::Reverse;

use pifold_session::{Position, Role, width};

use super::page::Page;
use super::section::{Pointers, Section, Step, View};
use crate::text::{clip, names, prompt, quote};

const FIRST_REQUEST_WIDTH: usize = 12_000;
const SCOPE_CHANGE_WIDTH: usize = 140;
const SCOPE_CHANGES: usize = 5;
/// A request this short, such as "yes, do them all", makes no sense without what it answers.
const TERSE_WIDTH: usize = 48;
/// A request this long says what it is about, as "looks good, go ahead with it" does not.
const TELLING_WIDTH: usize = 56;
const SHORTEST_CLIP_WIDTH: usize = 20;
const ANSWERED_WIDTH: usize = 400;
/// A plan is often talked over before "go ahead", so the fullest of so many requests names it.
const DISCUSSED: usize = 3;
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
    /// The latest requests since the last edit, each with the start of the person's own words.
    unacted: Vec<(Position, String)>,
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
                let own_words = prompt::own_words(&prompt::without_skill(&said));
                self.unacted.push((step.position, clip::prefix(&own_words, SCOPE_CHANGE_WIDTH).to_owned()));
                self.unacted.drain(..self.unacted.len().saturating_sub(DISCUSSED));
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
            if let Some(latest) = self.latest.filter(|&latest| current < latest && latest < view.cut) {
                add_answer(view, page, latest);
            }
        } else if first.is_some() {
            page.add(&format!("{} now: {}", view.pointer(current), quote::line(&view.said(current), 80)));
        }
        if !view.params.focus.trim().is_empty() {
            page.add(&format!("asked to keep: {}", quote::line(&view.params.focus, page.room() / 3)));
        }
        let Some(first) = first else { return };
        let is_between = |scope: &&Scope| first < scope.request && scope.request < current.min(view.cut);
        let mut scopes: Vec<&Scope> = self.scopes.iter().filter(is_between).collect();
        // A clip that saves only a few words is not worth making.
        let is_nearly_whole = width(&view.said(first)) + OVERHEAD / 2 <= page.room() * 3 / 5 + TERSE_WIDTH;
        let room = if scopes.is_empty() || is_nearly_whole { page.room() } else { page.room() * 3 / 5 };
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
        const FILES_REMEMBERED: usize = 64;
        let name = path.rsplit('/').next().unwrap_or(path);
        let is_new = !self.scope_files.iter().any(|known| known == name);
        let telling = self.unacted.drain(..).filter(|(_, words)| is_new && tells_of_work(words, name));
        if let Some((_, request)) = telling.map(|(at, words)| (width(&words), at)).max() {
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

    if size < TERSE_WIDTH
        && let Some((answered, ending)) = answered(view, current, page.room() / 3)
    {
        page.add(&format!("{} in answer to: {ending}", view.pointer(answered)));
    }
}

/// A mere "yes" is no request, but it makes one of the question before it.
fn add_answer(view: &View, page: &mut Page, answer: Position) {
    let question = answered(view, answer, page.room() / 3).filter(|(_, ending)| ending.contains(['?', '？']));
    if let Some((question, ending)) = question {
        let (question, words) = (view.pointer(question), quote::line(&view.said(answer), TERSE_WIDTH));
        page.add(&format!("{} since: {words}\n{question} in answer to: {ending}", view.pointer(answer)));
    }
}

/// The reply just before the prompt at `position`, and how it ends.
fn answered(view: &View, position: Position, room: usize) -> Option<(Position, String)> {
    let mut earlier = Position::FIRST.until(position).rev();
    let (at, message) = earlier.find_map(|at| Some((at, view.history.visible(at)?)))?;
    let ending = quote::ending(&view.said(at), ANSWERED_WIDTH.min(room));
    (matches!(message.role, Role::Assistant(_)) && ending.contains(char::is_alphanumeric))
        .then_some((at, ending))
}

/// Whether a request says what the work on the file `name` is about: it is long, or it has a name in it, or
/// a word of the file's.
fn tells_of_work(request: &str, name: &str) -> bool {
    let mut has_name = false;
    names::scan(request, |_| has_name = true);
    let (lowered, name) = (request.to_lowercase(), name.to_lowercase());
    let mut words_of_name = name.split(|c: char| !c.is_alphanumeric()).filter(|word| width(word) > 3);
    width(request) >= TELLING_WIDTH || has_name || words_of_name.any(|word| lowered.contains(word))
}

fn add(view: &View, page: &mut Page, position: Position, label: &str, room: usize) {
    let start = format!("{} {label}: ", view.pointer(position));
    let text = fit_prompt(&view.said(position), room.saturating_sub(start.len()));
    let is_stub = width(&text) < SHORTEST_CLIP_WIDTH && text.ends_with(clip::MARK);
    if text.contains(char::is_alphanumeric) && !is_stub {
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
