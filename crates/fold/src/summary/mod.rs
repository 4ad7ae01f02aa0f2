//! The summary: its sections, and the allocator that shares the budget among them.

mod actions;
mod commits;
mod dialogue;
mod files;
mod focus;
mod goal;
mod instructions;
mod label;
mod names;
mod page;
mod section;
mod tracked;
mod unresolved;
mod working;

use pifold_session::{Position, Tokens, width};

pub use self::files::{FileUse, Touched};
use self::focus::Focus;
use self::page::Page;
pub(crate) use self::section::Pointers;
use self::section::{Section, Steps, View};
use crate::history::History;
use crate::params::Params;

const RECALL: &str = "[Recall]\nAnything not shown, or clipped with …, is unknown: read it in full by its pointer, or \
                      search for it, with fold_recall. Read a file again before you edit it.\n";

const NO_RECALL: &str =
    "[Recall]\nAnything not shown, or clipped with …, is unknown. Read a file again before you edit it.\n";

/// Fewer new entries than this are taken in faster than another thread wakes up.
const PARALLEL_FROM_ENTRIES: usize = 512;

/// The state of every section, after the first `stepped` entries with content.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sections {
    stepped: usize,
    goal: goal::Goal,
    instructions: instructions::Instructions,
    pub files: files::Files,
    commits: commits::Commits,
    pub unresolved: unresolved::Unresolved,
    actions: actions::Actions,
    tracked: tracked::Tracked,
    pub names: names::Names,
    pub working: working::Working,
    dialogue: dialogue::Dialogue,
}

impl Sections {
    /// Takes in the entries of `history` that are new.
    pub fn catch_up(&mut self, history: &History, skip_custom_types: &[String]) {
        let steps = Steps { history, skip_custom_types };
        let start = Position::after(std::mem::replace(&mut self.stepped, steps.end().index()));
        let mut sections: [&mut (dyn Section + Send); _] = [
            &mut self.goal,
            &mut self.instructions,
            &mut self.files,
            &mut self.commits,
            &mut self.unresolved,
            &mut self.actions,
            &mut self.tracked,
            &mut self.working,
            &mut self.dialogue,
        ];
        let mut step_sections = || {
            steps.each(start, steps.end(), |step| sections.iter_mut().for_each(|section| section.step(step)))
        };
        if self.stepped - start.index() < PARALLEL_FROM_ENTRIES {
            step_sections();
            self.names.catch_up(steps);
        } else {
            rayon::join(step_sections, || self.names.catch_up(steps));
        }
    }

    /// The summary of what lies before `cut`, within `budget`. It is empty if there is nothing to say.
    pub fn render(
        &self,
        history: &History,
        params: &Params,
        cut: Position,
        budget: Tokens,
        pointers: Pointers,
    ) -> String {
        let recall = if params.can_recall { RECALL } else { NO_RECALL };
        let recall = if budget.width() >= 3 * recall.len() { recall } else { "" };
        let view = View {
            history,
            params,
            cut,
            budget,
            pointers,
            focus: &Focus::new(&params.focus),
            shown: "",
            goal: "",
        };
        let mut layout = Layout { view, left: budget.width() - width(recall), shown: String::new() };
        let whole = layout.left;
        let percent = |share: usize| whole * share / 100;

        // Sections get room in this order, and what one leaves goes to those after it.
        let goal = layout.place(&self.goal, percent(10), whole);
        layout.view.goal = goal.text();
        let instructions = layout.place(&self.instructions, percent(5), 0);
        let unresolved = layout.place(&self.unresolved, percent(4), 0);
        let files = layout.place(&self.files, percent(7), 0);
        let commits = layout.place(&self.commits, percent(4), 0);
        let tracked = layout.place(&self.tracked, percent(4), 0);
        let actions = layout.place(&self.actions, percent(3), 0);
        let working = layout.place(&self.working, working::share(budget, params), 0);
        let (dialogue, names) = layout.place_last_two(&self.dialogue, &self.names);

        let pages = [instructions, files, commits, unresolved, actions, tracked, names, working, dialogue];
        let body: String = [&goal].into_iter().chain(&pages).map(Page::text).collect();
        if body.is_empty() { body } else { (body + recall).trim_end().to_owned() }
    }
}

struct Layout<'a> {
    view: View<'a>,
    left: usize,
    shown: String,
}

impl Layout<'_> {
    /// Renders `section` in its share, or in what it claims if that is more but within `claim_limit`.
    fn place(&mut self, section: &dyn Section, share: usize, claim_limit: usize) -> Page {
        let view = View { shown: &self.shown, ..self.view };
        let room = section.claim(&view).min(claim_limit).max(share).min(self.left);
        let mut page = Page::new(section.heading(), room);
        if page.room() > 0 {
            section.render(&view, &mut page);
        }
        self.left -= width(page.text());
        self.shown.push_str(page.text());
        page
    }

    /// Shares what is left between two sections that can each use any amount. The second repeats nothing
    /// of the first, so if it leaves room, both are laid out again.
    fn place_last_two(&mut self, first: &dyn Section, second: &dyn Section) -> (Page, Page) {
        const WORTH_ANOTHER_PASS: usize = 200;
        let (room, shown) = (self.left, self.shown.len());
        /// The second is sure of two thirds of the room, or of this much.
        const ASSURED_WIDTH: usize = 4800;
        let spare = room - (room * 2 / 3).min(ASSURED_WIDTH);
        let pages = (self.place(first, spare / 2, spare), self.place(second, room, 0));
        if self.left < WORTH_ANOTHER_PASS {
            return pages;
        }
        self.left = room;
        self.shown.truncate(shown);
        (self.place(first, room - width(pages.1.text()), 0), self.place(second, room, 0))
    }
}
