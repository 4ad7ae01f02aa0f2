//! The summary: its sections, and the share of the budget that each gets.

mod actions;
mod commits;
mod dialogue;
mod files;
mod focus;
mod goal;
mod instructions;
mod label;
mod layout;
mod names;
mod page;
mod section;
mod tracked;
mod unresolved;
mod working;

use pifold_session::{Position, Tokens, width};

pub use self::files::{FileUse, Touched};
use self::focus::Focus;
use self::layout::Layout;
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
        let room = budget.width() - width(recall);
        let mut body = self.lay_out(view, room, 0);
        // If the names and the dialogue leave much, the sections with a share of their own can have it.
        let unused = room - width(&body);
        if unused > room / 10 {
            body = self.lay_out(view, room, unused / 7);
        }
        if body.is_empty() { body } else { (body + recall).trim_end().to_owned() }
    }

    /// Sections get room in the order below, and what one leaves goes to those after it. `bonus` is added
    /// to each of the seven shares.
    fn lay_out(&self, view: View, room: usize, bonus: usize) -> String {
        let mut layout = Layout::new(view, room);
        let share = |percent: usize| room * percent / 100 + bonus;
        // The first two are worth more than their share of a small budget.
        let goal = layout.place(&self.goal, share(10).max(480.min(room / 3)), room);
        layout.view.goal = goal.text();
        let instructions = layout.place(&self.instructions, share(5).max(320.min(room / 6)), 0);
        let unresolved = layout.place(&self.unresolved, share(4), 0);
        let files = layout.place(&self.files, share(7), 0);
        let commits = layout.place(&self.commits, share(4), 0);
        let tracked = layout.place(&self.tracked, share(4), 0);
        let actions = layout.place(&self.actions, share(3), 0);
        let working = layout.place(&self.working, working::share(view.budget, view.params), 0);
        let (dialogue, names) = layout.place_last_two(&self.dialogue, &self.names);

        let pages = [instructions, files, commits, unresolved, actions, tracked, names, working, dialogue];
        [&goal].into_iter().chain(&pages).map(Page::text).collect()
    }
}
