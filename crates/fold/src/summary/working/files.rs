//! The files that the agent used last, and the calls from which their text is known.

use pifold_session::Position;

use crate::act::{Act, Effect, is_same_file};
use crate::file_text::{FileText, without_paging_note};
use crate::history::History;
use crate::summary::section::Step;
use crate::text::{secrets, shell};

const FILES_REMEMBERED: usize = 16;
const USES_REMEMBERED: usize = 64;
/// Programs that change the files named to them, behind the back of the edit tool.
const REWRITERS: [&str; 8] = ["sed", "perl", "mv", "cp", "rm", "git", "tee", "patch"];

#[derive(Clone, Debug, Default)]
pub struct Working {
    /// The most recently used is last.
    files: Vec<File>,
}

#[derive(Clone, Debug)]
pub struct File {
    pub path: String,
    /// Oldest first, and never empty.
    pub uses: Vec<Use>,
    /// The uses before this one say nothing of its present text.
    known_from: Position,
}

#[derive(Clone, Copy, Debug)]
pub struct Use {
    /// The call's result.
    pub at: Position,
    pub is_change: bool,
}

impl File {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    pub fn last_use(&self) -> Position {
        self.uses.last().map_or(self.known_from, |last| last.at)
    }

    pub fn last_change(&self) -> Option<Position> {
        Some(self.uses.iter().rfind(|each| each.is_change)?.at)
    }

    pub fn text(&self, history: &History) -> FileText {
        let results = self.uses.iter().map(|each| each.at).filter(|&at| at >= self.known_from);
        FileText::replay(history, &self.path, results)
    }
}

impl Working {
    /// When the file at `path` was last changed, if it is among the recent ones.
    pub fn last_change(&self, path: &str) -> Option<Position> {
        self.files.iter().find(|file| is_same_file(&file.path, path))?.last_change()
    }

    /// Whether any of the recent files was changed.
    pub fn has_changes(&self) -> bool {
        self.files.iter().any(|file| file.last_change().is_some())
    }

    pub(super) fn newest_first(&self) -> impl Iterator<Item = &File> {
        self.files.iter().rev()
    }

    pub(super) fn take(&mut self, step: &Step) {
        for act in step.acts {
            if let Effect::Run(command) = act.effect {
                self.forget_rewritten(command, step.position);
            } else if !act.failed && step.message.images().next().is_none() {
                let paths = act.effect.paths().into_iter().filter(|path| !secrets::is_credential_file(path));
                paths.for_each(|path| self.touch(path, act));
            }
        }
    }

    fn touch(&mut self, path: &str, act: &Act) {
        let at = act.result_at;
        let mut file = match self.files.iter().position(|file| is_same_file(&file.path, path)) {
            Some(index) => self.files.remove(index),
            None => File { path: path.to_owned(), uses: Vec::new(), known_from: at },
        };
        let is_whole = match act.effect {
            Effect::Read { first_line, .. } => first_line == 1 && without_paging_note(&act.output).1,
            Effect::Write { .. } => true,
            _ => false,
        };
        if is_whole && !act.output.is_empty() {
            file.known_from = file.known_from.max(at);
        }
        let is_change = act.effect.changes_files();
        match file.uses.last_mut() {
            Some(last) if last.at == at => last.is_change |= is_change,
            _ => file.uses.push(Use { at, is_change }),
        }
        file.uses.drain(..file.uses.len().saturating_sub(USES_REMEMBERED));
        self.files.push(file);
        if self.files.len() > FILES_REMEMBERED {
            // Reading around must not push out the files that are being edited.
            let older = &self.files[..self.files.len() / 2];
            self.files.remove(older.iter().position(|file| file.last_change().is_none()).unwrap_or(0));
        }
    }

    fn forget_rewritten(&mut self, command: &str, at: Position) {
        if !REWRITERS.iter().any(|program| command.contains(program)) && !command.contains('>') {
            return;
        }
        for file in self.files.iter_mut().filter(|file| command.contains(file.name())) {
            if shell::invocations(command).iter().any(|invocation| rewrites(invocation, file.name())) {
                file.known_from = at.next();
            }
        }
    }
}

fn rewrites(invocation: &shell::Invocation, name: &str) -> bool {
    let Some((program, arguments)) = invocation.command() else { return false };
    let names_it = |word: &String| word.rsplit('/').next() == Some(name);
    let has = |start: &str| arguments.iter().any(|argument| argument.starts_with(start));
    let changes_arguments = match program {
        "sed" | "perl" => has("-i") || has("-pi"),
        "git" => has("checkout") || has("restore"),
        other => REWRITERS.contains(&other),
    };
    let is_redirected = arguments.windows(2).any(|pair| pair[0] == ">" && names_it(&pair[1]));
    is_redirected || (changes_arguments && arguments.iter().any(names_it))
}
