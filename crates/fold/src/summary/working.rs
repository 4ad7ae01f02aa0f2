//! `[Working files]`: the latest known text of the parts of files that the agent is working on.

use std::ops::Range;

use foldhash::HashSet;
use pifold_session::{Position, strings_in, width};

use super::page::Page;
use super::section::{Section, Step, View};
use crate::act::{Act, Effect, is_same_file};
use crate::file_text::{FileText, Part, Touch, without_paging_note};
use crate::text::{quote, secrets, shell};

const FILES_REMEMBERED: usize = 12;
const CALLS_REMEMBERED: usize = 64;
const CHUNK_LINES: usize = 6;
/// About the width of a line such as `src/a.ts, lines 30-52, as of #57:`, less the path.
const HEADER_WIDTH: usize = 32;
/// Programs that change the files named to them, behind the back of the edit tool.
const REWRITERS: [&str; 8] = ["sed", "perl", "mv", "cp", "rm", "git", "tee", "patch"];

#[derive(Clone, Debug)]
struct File {
    path: String,
    /// The results of the calls that its text is known from.
    calls: Vec<Position>,
    last_change: Option<Position>,
}

#[derive(Clone, Debug, Default)]
pub struct Working {
    /// The most recently used is last.
    files: Vec<File>,
}

impl Working {
    /// When the file at `path` was last changed, if it is among the recent ones.
    pub fn last_change(&self, path: &str) -> Option<Position> {
        self.files.iter().find(|file| is_same_file(&file.path, path))?.last_change
    }

    fn touch(&mut self, path: &str, act: &Act) {
        let known = self.files.iter().position(|file| is_same_file(&file.path, path));
        let mut file = known.map(|index| self.files.remove(index)).unwrap_or_else(|| File {
            path: path.to_owned(),
            calls: Vec::new(),
            last_change: None,
        });
        let is_whole = match act.effect {
            Effect::Read { first_line, .. } => first_line == 1 && without_paging_note(&act.output).1,
            Effect::Write { .. } => true,
            _ => false,
        };
        if is_whole && !act.output.is_empty() || file.calls.len() == CALLS_REMEMBERED {
            file.calls.drain(..if is_whole { file.calls.len() } else { CALLS_REMEMBERED / 2 });
        }
        if file.calls.last() != Some(&act.result_at) {
            file.calls.push(act.result_at);
        }
        if act.effect.changes_files() {
            file.last_change = Some(act.result_at);
        }
        self.files.push(file);
        if self.files.len() > FILES_REMEMBERED {
            // Reading around must not push out the files that are being edited.
            let older = &self.files[..FILES_REMEMBERED / 2];
            self.files.remove(older.iter().position(|file| file.last_change.is_none()).unwrap_or(0));
        }
    }

    fn forget_rewritten(&mut self, command: &str) {
        let name = |file: &File| file.path.rsplit('/').next().unwrap_or_default().to_owned();
        if !REWRITERS.iter().any(|program| command.contains(program)) && !command.contains('>') {
            return;
        }
        for file in self.files.iter_mut().filter(|file| command.contains(&name(file))) {
            if shell::invocations(command).iter().any(|invocation| rewrites(invocation, &name(file))) {
                file.calls.clear();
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

impl Section for Working {
    fn heading(&self) -> &'static str {
        "Working files"
    }

    fn step(&mut self, step: &Step) {
        for act in step.acts {
            if let Effect::Run(command) = act.effect {
                self.forget_rewritten(command);
            } else if !act.failed && step.message.images().next().is_none() {
                let paths = act.effect.paths().into_iter().filter(|path| !secrets::is_credential_file(path));
                paths.for_each(|path| self.touch(path, act));
            }
        }
    }

    fn render(&self, view: &View, page: &mut Page) {
        let texts: Vec<(&File, FileText)> = (self.files.iter().rev())
            .map(|file| (file, FileText::replay(view.history, &file.path, file.calls.iter().copied())))
            .collect();
        let tail = lines_in_tail(view);
        let parts: Vec<(&File, &Part, Vec<&str>)> = (texts.iter())
            .flat_map(|(file, text)| {
                text.parts.iter().map(move |part| (*file, part, part.text.split('\n').collect()))
            })
            .collect();

        let mut chunks: Vec<Chunk> = Vec::new();
        for (index, (file, part, lines)) in parts.iter().enumerate() {
            let coldness = coldness(view, file, &part.touches);
            let ranges =
                (0..lines.len()).step_by(CHUNK_LINES).map(|at| at..lines.len().min(at + CHUNK_LINES));
            chunks.extend(ranges.map(|lines| Chunk {
                coldness: coldness[lines.clone()].iter().copied().min().unwrap_or_default(),
                part: index,
                lines,
            }));
        }
        chunks.sort_by_key(|chunk| chunk.coldness);

        let mut room = page.room();
        let mut edges = HashSet::default();
        let mut chosen: Vec<Chunk> = Vec::new();
        for chunk in chunks {
            let (file, _, lines) = &parts[chunk.part];
            let lines = &lines[chunk.lines.clone()];
            let telling = || lines.iter().map(|line| line.trim()).filter(|line| line.len() > 3);
            if telling().next().is_some() && telling().all(|line| tail.contains(line)) {
                continue;
            }
            let ends = [(chunk.part, chunk.lines.start), (chunk.part, chunk.lines.end)];
            let header = HEADER_WIDTH + width(&file.path);
            let joined = ends.iter().filter(|end| edges.contains(*end)).count();
            let cost = header + lines.iter().map(|line| width(line) + 3).sum::<usize>();
            match (room + joined * header).checked_sub(cost) {
                Some(left) => room = left,
                None if room < 200 => break,
                None => continue,
            }
            edges.extend(ends);
            chosen.push(chunk);
        }

        chosen.sort_by_key(|chunk| (chunk.part, chunk.lines.start));
        let mut previous_path = "";
        for run in chosen.chunk_by(|one, next| one.part == next.part && one.lines.end == next.lines.start) {
            let (file, part, lines) = &parts[run[0].part];
            let range = run[0].lines.start..run[run.len() - 1].lines.end;
            let place = (part.first_line).map_or(String::new(), |first| {
                format!(", lines {}-{}", first + range.start, first + range.end - 1)
            });
            let as_of =
                file.calls.last().map_or(String::new(), |&at| format!(", as of {}", view.pointer(at)));
            let text = quote::block(&format!("\n{}", lines[range].join("\n")));
            if !text.is_empty() {
                let header = match file.path == previous_path {
                    true => format!("same file{place}"),
                    false => format!("file {}{place}{as_of}", quote::line(&file.path, 200)),
                };
                if page.add(&format!("{header}:{text}")) {
                    previous_path = &file.path;
                }
            }
        }
    }
}

struct Chunk {
    coldness: usize,
    part: usize,
    lines: Range<usize>,
}

/// For each line, how unlikely the next edit is to quote it. Edits come near the lines that were last edited
/// or looked at closely, in the files that were last used.
fn coldness(view: &View, file: &File, touches: &[Touch]) -> Vec<usize> {
    const PER_LINE_AWAY: usize = 2;
    let age = |at: Position| view.history.end().index() - at.index();
    let file_coldness =
        file.calls.last().map_or(0, |&at| age(at)) * 2 + if file.last_change.is_some() { 0 } else { 60 };
    let own = |touch: &Touch| {
        file_coldness + age(touch.at) + touch.span.min(400) / if touch.is_change { 4 } else { 2 }
    };
    let mut coldness: Vec<usize> = touches.iter().map(own).collect();
    for line in 1..coldness.len() {
        coldness[line] = coldness[line].min(coldness[line - 1] + PER_LINE_AWAY);
    }
    for line in (1..coldness.len()).rev() {
        coldness[line - 1] = coldness[line - 1].min(coldness[line] + PER_LINE_AWAY);
    }
    coldness
}

fn lines_in_tail<'a>(view: &View<'a>) -> HashSet<&'a str> {
    let mut lines = HashSet::default();
    let mut add = |text: &'a str| lines.extend(text.lines().map(str::trim));
    for message in view.cut.until(view.history.end()).filter_map(|at| view.history.sent(at)) {
        message.texts().for_each(&mut add);
        message.calls().for_each(|call| strings_in(&call.arguments, &mut add));
    }
    lines
}
