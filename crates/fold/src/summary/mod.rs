//! The summary: its sections, and the share of the budget that each gets.

mod actions;
mod attempt;
mod commits;
mod dialogue;
mod earlier;
mod excerpt;
mod files;
mod findings;
mod focus;
mod footers;
mod goal;
mod instructions;
mod jobs;
mod layout;
mod names;
mod page;
mod plan;
mod prompts;
mod section;
mod skills;
mod status;
mod tasks;
mod tracked;
mod unresolved;
mod working;

use pifold_session::{Position, Tokens, width};

pub use self::files::{FileUse, Touched};
use self::focus::Focus;
use self::layout::Layout;
use self::page::Page;
pub(crate) use self::section::Pointers;
use self::section::{Section, Shown, Steps, View};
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
    prompts: prompts::Prompts,
    earlier: earlier::Earlier,
    goal: goal::Goal,
    plan: plan::Plan,
    tasks: tasks::Tasks,
    jobs: jobs::Jobs,
    skills: skills::Skills,
    findings: findings::Findings,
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
        let mut names = std::mem::take(&mut self.names);
        if steps.end().index() - self.stepped < PARALLEL_FROM_ENTRIES {
            self.keep_up(history, skip_custom_types);
            names.catch_up(steps);
        } else {
            rayon::join(|| self.keep_up(history, skip_custom_types), || names.catch_up(steps));
        }
        self.names = names;
    }

    /// Likewise, but not for the names, which need only the last entries of a long branch.
    pub fn keep_up(&mut self, history: &History, skip_custom_types: &[String]) {
        let steps = Steps { history, skip_custom_types };
        let start = Position::after(std::mem::replace(&mut self.stepped, steps.end().index()));
        let mut of_talk = || {
            steps.each(start, steps.end(), |step| {
                self.prompts.step(step);
                self.earlier.step(step);
                self.goal.step(step);
                self.plan.step(step);
                self.tasks.step(step);
                self.jobs.step(step);
                self.instructions.step(step);
                self.skills.step(step);
                self.findings.step(step);
                self.dialogue.step(step);
            });
        };
        let mut of_work = || {
            steps.each(start, steps.end(), |step| {
                self.files.step(step);
                self.commits.step(step);
                self.unresolved.step(step);
                self.actions.step(step);
                self.tracked.step(step);
                self.working.step(step);
            });
        };
        if steps.end().index() - start.index() < PARALLEL_FROM_ENTRIES {
            of_talk();
            of_work();
        } else {
            rayon::join(of_work, of_talk);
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
            shown: &Shown::default(),
            contested: 0,
            sections: self,
        };
        let body = self.lay_out(view, budget.width() - width(recall));
        if body.is_empty() { body } else { (body + recall).trim_end().to_owned() }
    }

    /// Sections get room in the order below, and what one leaves goes to those after it.
    fn lay_out(&self, view: View, room: usize) -> String {
        let mut layout = Layout::new(view, room);
        let (shortlist, ranking) =
            rayon::join(|| working::Shortlist::of(&view), || self.names.ranking(&view));
        let wanted_by_files = shortlist.claim(&view);
        let for_files = wanted_by_files.min(room.saturating_sub(assured_to_words(&view).width()));
        let for_words = room - for_files;
        // Where little was said, the lists can be longer.
        let bonus = (for_words / 3).saturating_sub(self.dialogue.width_of_replies) / 8;
        let share = |percent: usize| for_words * percent / 100 + bonus;
        // What the work stands on is worth more than its share of a small budget.
        let vital = |percent: usize| share(percent).max(480.min(room / 6));

        let goal = layout.place(&self.goal, share(10).max(480.min(room / 3)).max(self.goal.claim(&view)));
        let instructions = layout.place(&self.instructions, vital(5));
        let tasks = layout.place(&self.tasks, vital(4));
        let plan = layout.place(&self.plan, vital(7));
        let jobs = layout.place(&self.jobs, vital(2));
        let status = layout.place(&status::Status, share(7));
        let earlier = layout.place(&self.earlier, vital(15).max(self.earlier.claim(&view)));
        let unresolved = layout.place(&self.unresolved, share(4));
        let skills = layout.place(&self.skills, share(4));
        let files = layout.place(&self.files, share(5));
        let commits = layout.place(&self.commits, share(3));
        let tracked = layout.place(&self.tracked, share(4));

        // The last five can each use any amount.
        let for_files = for_files.min(layout.left * 4 / 5);
        let for_actions = share(6).min((layout.left - for_files) / 4);
        let open = layout.left - for_files - for_actions;
        let for_names = names::share(room).min(ranking.claim(&view)).min(open * 3 / 5);
        let for_findings = self.findings.claim(&view).min((open - for_names) / 7);
        let contested = if for_files == 0 { 0 } else { (wanted_by_files - for_files).min(open / 2) };
        let dialogue = layout.place_leaving(
            &self.dialogue,
            for_files + for_actions + for_names + for_findings,
            contested,
        );

        // What the dialogue leaves goes a quarter each to findings and actions, and the rest to files.
        let spare = layout.left - for_files - for_actions - for_names - for_findings;
        let findings = layout.place(&self.findings, (for_findings + spare / 4).min(room / 5));
        let actions = layout.place(&self.actions, (for_actions + spare / 4).min(for_actions.max(room / 10)));
        let working = layout.place(&shortlist, (for_files + contested).min(layout.left - for_names));
        let names = layout.place(&ranking, names::share(room) * 3 / 2);

        let state = [goal, plan, tasks, status, jobs, instructions, skills, earlier];
        let lists = [files, commits, unresolved, actions, tracked, names];
        state.iter().chain(&lists).chain(&[working, findings, dialogue]).map(Page::text).collect()
    }
}

/// How much of a summary the text of files may not take. In a small room, cuts come every few edits, and
/// little is said between them.
fn assured_to_words(view: &View) -> Tokens {
    let for_the_room = view.params.room.percent(12).clamp(Tokens(2000), Tokens(13_000));
    for_the_room.min(view.budget.percent(88).max(Tokens(4500)))
}
