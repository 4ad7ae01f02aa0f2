//! `[Unresolved]`: failures that no later run mended, and questions that got no answer.

use pifold_session::{Position, Role};

use super::page::Page;
use super::section::{Section, Step, View};
use crate::act::{Act, Effect, with_short_paths};
use crate::text::{quote, shell, trouble};

const CAUSE_WIDTH: usize = 140;
const REMEMBERED: usize = 12;
/// A failed build or test still matters after so many prompts. Any other failure is soon worked around.
const CHECK_LASTS_PROMPTS: usize = 10;
const OTHER_LASTS_PROMPTS: usize = 2;

#[derive(Clone, Debug)]
struct Failure {
    at: Position,
    /// The number of the last prompt after which it is still reported.
    last_prompt: usize,
    /// What was attempted.
    attempts: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Unresolved {
    failures: Vec<Failure>,
    prompts: usize,
    /// The person's questions that no reply has followed.
    unanswered: Vec<Position>,
    /// The agent's question that no prompt has followed.
    asked: Option<Position>,
}

impl Unresolved {
    /// Whether the result at `position` is a failure that still stands.
    pub fn holds(&self, position: Position) -> bool {
        self.failures.iter().any(|failure| failure.at == position)
    }

    fn step_act(&mut self, act: &Act) {
        let failed = act.failed || act.hides_errors();
        if !failed && self.failures.is_empty() {
            return;
        }
        let attempts = attempts(act);
        // Of a chain that failed, it is not known which link did, so another try of any link replaces it.
        self.failures.retain(|failure| !failure.attempts.iter().any(|attempt| attempts.contains(attempt)));
        if failed && !attempts.is_empty() {
            let lasts =
                if trouble::has_errors(&act.output) { CHECK_LASTS_PROMPTS } else { OTHER_LASTS_PROMPTS };
            self.failures.push(Failure { at: act.result_at, last_prompt: self.prompts + lasts, attempts });
            self.failures.drain(..self.failures.len().saturating_sub(REMEMBERED));
        }
    }
}

impl Section for Unresolved {
    fn heading(&self) -> &'static str {
        "Unresolved"
    }

    fn step(&mut self, step: &Step) {
        let is_question = || step.message.prose().trim_end().ends_with(['?', '？']);
        match step.message.role {
            Role::User => {
                self.prompts += 1;
                self.failures.retain(|failure| self.prompts <= failure.last_prompt);
                self.asked = None;
                self.unanswered.extend(is_question().then_some(step.position));
            }
            Role::Assistant(_) if step.message.calls().next().is_none() => {
                self.unanswered.clear();
                self.asked = is_question().then_some(step.position);
            }
            _ => step.acts.iter().for_each(|act| self.step_act(act)),
        }
    }

    fn render(&self, view: &View, page: &mut Page) {
        let cause_width = CAUSE_WIDTH.min(page.room() / 2);
        let failures =
            view.before_cut(&self.failures, |failure| failure.at).iter().rev().filter_map(|failure| {
                let act = view
                    .history
                    .acts(failure.at)
                    .into_iter()
                    .rfind(|act| act.failed || act.hides_errors())?;
                let cause = quote::line(
                    &with_short_paths(trouble::cause(&act.output).unwrap_or("failed")),
                    cause_width,
                );
                Some(format!("{} {}: {cause}", view.pointer(failure.at), act.describe(70)))
            });
        let questions = self.asked.iter().map(|&at| (at, "assistant asked"));
        let questions =
            questions.chain(self.unanswered.iter().rev().take(3).map(|&at| (at, "not yet answered")));
        let questions =
            questions.filter(|&(at, _)| at < view.cut && view.in_goal(at).is_none()).map(|(at, label)| {
                let said = view.said(at);
                let question = said.trim_end().lines().next_back().unwrap_or_default();
                format!("{} {label}: {}", view.pointer(at), quote::ending(question, cause_width))
            });
        page.add_latest(questions.chain(failures));
    }
}

/// What a call tried to do, loosely enough that the next try, with other flags or text, is the same.
fn attempts(act: &Act) -> Vec<String> {
    match &act.effect {
        Effect::Run(command) => {
            let invocations = shell::invocations(command);
            let commands = invocations
                .iter()
                .filter(|each| !each.is_piped && !each.is_probe())
                .filter_map(|each| each.command());
            let attempt = |(program, arguments): (&str, &[String])| {
                let mut words = arguments.iter().map(String::as_str).filter(|word| !word.starts_with('-'));
                let verb = words.find(|word| !["run", "exec"].contains(word)).unwrap_or_default();
                let is_verb = verb.len() < 24 && verb.starts_with(char::is_alphabetic) && !verb.contains(' ');
                format!("{program} {}", if is_verb { verb } else { "" })
            };
            commands.map(attempt).collect()
        }
        Effect::Read { .. } => Vec::new(),
        Effect::Other => vec![act.tool.to_owned()],
        change => {
            change.paths().iter().filter_map(|path| path.rsplit('/').next()).map(str::to_owned).collect()
        }
    }
}
