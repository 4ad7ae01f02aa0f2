//! What a section of the summary is given, and what it must do.

use std::borrow::Cow;

use foldhash::HashSet;
use pifold_session::{Message, Position, Role, Tokens};

use super::Sections;
use super::focus::Focus;
use super::page::Page;
use crate::RECALL_TOOL;
use crate::act::Act;
use crate::history::History;
use crate::params::Params;
use crate::purpose::Purpose;
use crate::text::{prompt, quote, sentences};

const MARKED_IMAGES: usize = 4;

/// One entry, as the model was allowed to see it.
pub struct Step<'a> {
    pub position: Position,
    pub message: &'a Message,
    /// The calls that this entry completes.
    pub acts: &'a [Act<'a>],
}

impl Step<'_> {
    /// What the person said in this entry, if it is the result of a tool that asked them.
    pub fn persons_words(&self) -> Option<&str> {
        self.acts.last()?.persons_words()
    }
}

/// The entries of a branch that a summary may draw on.
#[derive(Clone, Copy)]
pub struct Steps<'a> {
    pub history: &'a History,
    pub skip_custom_types: &'a [String],
}

impl Steps<'_> {
    pub fn end(self) -> Position {
        self.history.end()
    }

    /// Calls `visit` with each of them from `start` up to `end`.
    pub fn each(self, start: Position, end: Position, mut visit: impl FnMut(&Step)) {
        for position in start.until(end) {
            let Some(message) = self.history.glance(position) else { continue };
            let message = &*message;
            let is_skipped = match &message.role {
                Role::Extension(kind) => self.skip_custom_types.contains(kind),
                // Looking something up is no work, and what it gave back stands elsewhere.
                Role::ToolResult(result) => result.tool == RECALL_TOOL,
                _ => false,
            };
            if !is_skipped {
                self.history
                    .glance_at_acts(position, message, |acts| visit(&Step { position, message, acts }));
            }
        }
    }
}

/// How a summary points to an entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pointers {
    /// `#N`, which holds on this branch.
    ByPosition,
    /// `@hash`, which holds on any.
    ByHash,
}

/// Everything that rendering may depend on, beside a section's own state.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub history: &'a History,
    pub sections: &'a Sections,
    pub params: &'a Params,
    /// The first entry that is kept. Sections have seen the whole branch, and report what lies before this.
    pub cut: Position,
    pub budget: Tokens,
    pub pointers: Pointers,
    pub focus: &'a Focus,
    /// The sections that were rendered before this one.
    pub shown: &'a Shown,
    /// How much of this section's room a later one has a use for. Only what tells much may take that.
    pub contested: usize,
}

/// The text of some sections.
#[derive(Default)]
pub struct Shown {
    pub text: String,
    /// The first word of each line, which is most often a pointer.
    first_words: HashSet<String>,
}

impl Shown {
    pub fn add(&mut self, page: &Page) {
        self.text.push_str(page.text());
        let first_words = page.text().lines().filter_map(|line| Some(line.split_once(' ')?.0));
        self.first_words.extend(first_words.filter(|word| !word.is_empty()).map(str::to_owned));
    }
}

/// A part of the summary.
pub trait Section {
    /// The name between the brackets.
    fn heading(&self) -> &'static str;

    /// Takes in the next entry of the branch.
    fn step(&mut self, _step: &Step) {}

    /// The width that the section asks for, where a fixed share would not do.
    fn claim(&self, _view: &View) -> usize {
        0
    }

    /// Writes the section.
    fn render(&self, view: &View, page: &mut Page);
}

impl<'a> View<'a> {
    pub fn pointer(&self, position: Position) -> String {
        match (self.pointers, self.history.branch().at(position)) {
            (Pointers::ByHash, Some(entry)) => entry.content_hash().pointer(),
            _ => position.to_string(),
        }
    }

    /// Those of `items`, which are in the branch's order, that lie before the cut.
    pub fn before_cut<'i, T>(&self, items: &'i [T], position: impl Fn(&T) -> Position) -> &'i [T] {
        &items[..items.partition_point(|item| position(item) < self.cut)]
    }

    /// Whether a section so far has a line on the entry at `position`.
    pub fn is_quoted(&self, position: Position) -> bool {
        self.shown.first_words.contains(&self.pointer(position))
    }

    /// Whether what was said at `position` has a word of the focus.
    pub fn is_in_focus(&self, position: Position) -> bool {
        // This is asked of every reply, so their text is not held.
        match self.history.glance(position) {
            Some(reply) if matches!(reply.role, Role::Assistant(_)) => self.focus.is_in(&reply.prose()),
            _ => self.focus.is_in(&self.said(position)),
        }
    }

    /// What was said at `position`. A skill's text gives way to its name, and an image to a mark.
    pub fn said(&self, position: Position) -> Cow<'a, str> {
        let Some(message) = self.history.visible(position) else { return Cow::Borrowed("") };
        match &message.role {
            Role::User if let Some(choice) = self.choice(position, &message.prose()) => Cow::Owned(choice),
            Role::User => {
                let marks = "[image] ".repeat(message.images().count().min(MARKED_IMAGES));
                Cow::Owned(marks + &prompt::without_skill(&message.prose()))
            }
            Role::ToolResult(_) if let Some(answer) = self.answer(position) => Cow::Owned(answer),
            _ => message.prose(),
        }
    }

    /// A prompt that is only a letter or a number, with the option of the reply before it that it picks.
    fn choice(&self, position: Position, answer: &str) -> Option<String> {
        const LONGEST_ANSWER: usize = 4;
        const OPTION_WIDTH: usize = 240;
        let answer = answer.trim();
        if answer.len() > LONGEST_ANSWER {
            return None;
        }
        let reply = self.history.visible(self.sections.prompts.in_force_at(position)?.answers?)?.prose();
        let option = sentences::chosen_option(&reply, answer)?;
        Some(format!("{answer} (the option: {})", quote::line(option, OPTION_WIDTH)))
    }

    /// What the person said through a tool, with the questions that it does not repeat.
    fn answer(&self, position: Position) -> Option<String> {
        let act = self.history.acts(position).pop()?;
        let mut answer = act.persons_words()?.to_owned();
        if let Some(Purpose::Ask(questions)) = act.purpose() {
            for question in questions.into_iter().filter(|question| !act.output.contains(question)) {
                answer.extend(["\nin answer to: ", question]);
            }
        }
        Some(answer)
    }
}
