//! What the person and the agent do: task after task of reading, editing, testing and committing.

use std::io::{self, Write};

use serde_json::json;

use crate::Recipe;
use crate::project::SourceFile;
use crate::transcript::{Exchange, Transcript};
use crate::words::{Words, capitalised};

const PROJECT_FILES: usize = 24;
const REQUESTS: [&str; 5] = [
    "A {a} {n} makes FUNCTION fail after the second attempt. Find out why and fix it.",
    "FUNCTION should {v} the {n} before it touches the {n}. Can you change that?",
    "Add a check to FUNCTION so that a {a} {n} is rejected, with a test.",
    "Customers report that the {n} page shows a {a} {n}. I suspect FUNCTION.",
    "Drop the {a} {n} handling from FUNCTION, we no longer {v} those.",
];
const INSTRUCTIONS: [&str; 3] = [
    " Never push without asking me.",
    " From now on, run the tests before each commit.",
    " I prefer early returns to nested ifs.",
];
const PLANS: [&str; 4] = [
    "I'll look at how the {n} is handled first.",
    "Let me see where we {v} the {n}.",
    "The {a} {n} is the likely cause. Checking.",
    "",
];
const REPORTS: [&str; 3] = [
    "Done. FUNCTION used the {a} {n} before it could {v} it. It now checks the {n} first, and the tests pass.",
    "FUNCTION now rejects a {a} {n}. I left the {n} alone, since other callers {v} it.",
    "Fixed in FUNCTION: the {n} was {a} whenever two calls overlapped. Shall I also {v} the {n}?",
];

struct Story<'a> {
    transcript: Transcript<'a>,
    files: Vec<SourceFile>,
}

pub fn tell(recipe: &Recipe, out: &mut dyn Write) -> io::Result<()> {
    let mut story = Story { transcript: Transcript::begin(Words::new(recipe.seed), out)?, files: Vec::new() };
    story.transcript.entry(json!({"type": "model_change", "provider": "example", "modelId": "example-1"}))?;
    let mut tasks = 0;
    while story.transcript.entries < recipe.entries {
        tasks += 1;
        let suffix = if recipe.has_only_new_names { format!("_{tasks}") } else { String::new() };
        if recipe.has_only_new_names {
            story.files.clear();
        }
        while story.files.len() < PROJECT_FILES.min(if recipe.has_only_new_names { 4 } else { 3 + tasks }) {
            story.files.push(SourceFile::new(&mut story.transcript.words, suffix.clone()));
        }
        let fork_point = story.transcript.leaf.clone();
        story.task()?;
        if recipe.has_branches && story.words().one_in(12) {
            let left = std::mem::replace(&mut story.transcript.leaf, fork_point);
            let summary = story.words().phrase(&["Tried to {v} the {n} another way, and gave that up."]);
            story.transcript.entry(json!({"type": "branch_summary", "fromId": left, "summary": summary}))?;
            story.task()?;
        }
    }
    Ok(())
}

fn bash(command: String, output: String, is_error: bool) -> Exchange {
    Exchange { tool: "bash", arguments: json!({"command": command}), output, is_error }
}

impl Story<'_> {
    fn words(&mut self) -> &mut Words {
        &mut self.transcript.words
    }

    fn task(&mut self) -> io::Result<()> {
        let count = self.files.len();
        let (main, other) = (self.words().below(count), self.words().below(count));
        let index = self.transcript.words.below(self.files[main].functions.len());
        let function = self.files[main].functions[index].clone();
        let mut request = self.words().phrase(&REQUESTS).replace("FUNCTION", &function);
        if self.words().one_in(8) {
            request += &self.words().phrase(&INSTRUCTIONS);
        }
        self.transcript.prompt(&request)?;
        self.interruption(main)?;

        let plan = self.words().phrase(&PLANS);
        self.transcript.turn(&plan, vec![self.grep(&function), self.read(main), self.read(other)])?;
        for attempt in (0..=self.words().below(2)).rev() {
            let edit = self.edit(main);
            self.transcript.turn("", vec![edit])?;
            let test = self.test(main, attempt > 0);
            self.transcript.turn("Running the tests.", vec![test])?;
        }
        if self.words().one_in(3) {
            let subject = self.words().phrase(&["{v} the {a} {n}", "fix {a} {n} handling"]);
            let output =
                format!("[main {}] {subject}\n 1 file changed, 2 insertions(+)\n", self.words().hex(7));
            self.transcript.turn("", vec![bash(format!("git commit -am \"{subject}\""), output, false)])?;
        }
        let report = self.words().phrase(&REPORTS).replace("FUNCTION", &function);
        self.transcript.turn(&report, Vec::new())
    }

    /// Now and then, something other than the work.
    fn interruption(&mut self, file: usize) -> io::Result<()> {
        match self.words().below(24) {
            0 => {
                let never_ran = bash(format!("rm {}", self.files[file].path), String::new(), false);
                self.transcript.reply("I'll start over with", &[never_ran], "aborted")?;
                self.transcript.prompt("No, keep that file.")
            }
            1 => self.transcript.message(json!({
                "role": "bashExecution", "command": "git status --short", "exitCode": 0, "cancelled": false,
                "truncated": false, "output": format!(" M {}\n", self.files[file].path),
            })),
            2 => self.transcript.entry(json!({
                "type": "custom_message", "customType": "reminder", "display": true, "content": "CI is green on main.",
            })),
            3 => self.transcript.entry(json!({"type": "label", "targetId": self.transcript.leaf, "label": "start"})),
            _ => Ok(()),
        }
    }

    fn read(&self, file: usize) -> Exchange {
        let file = &self.files[file];
        Exchange { tool: "read", arguments: json!({"path": file.path}), output: file.text(), is_error: false }
    }

    fn grep(&self, function: &str) -> Exchange {
        let stem = function.trim_end_matches(|c: char| !c.is_ascii_uppercase());
        let hits = self.files.iter().flat_map(|file| {
            let lines = file.lines.iter().enumerate().filter(|(_, line)| line.contains(stem));
            lines.map(|(number, line)| format!("{}:{}:{line}\n", file.path, number + 1))
        });
        bash(format!("rg -n {stem} src"), hits.take(30).collect(), false)
    }

    fn edit(&mut self, file: usize) -> Exchange {
        let file = &mut self.files[file];
        let (before, after) = file.edit(&mut self.transcript.words);
        Exchange {
            tool: "edit",
            arguments: json!({"path": file.path, "edits": [{"oldText": before, "newText": after}]}),
            output: format!("Successfully replaced 1 block(s) in {}.", file.path),
            is_error: false,
        }
    }

    fn test(&mut self, file: usize, fails: bool) -> Exchange {
        let (file, words) = (&self.files[file], &mut self.transcript.words);
        let mut output =
            format!("> vitest run\n\n {}\n", file.path.replace("src/", "tests/").replace(".ts", ".test.ts"));
        for function in file.functions.iter().flat_map(|function| [function; 3]) {
            let case =
                words.phrase(&["can {v} a {a} {n}", "keeps the {n} when it is {a}", "rejects a {a} {n}"]);
            output += &format!("   ✓ {function} > {case} {}ms\n", words.below(90));
        }
        if fails {
            let (line, property) =
                (words.below(file.lines.len()), words.adjective().to_owned() + &capitalised(words.noun()));
            output +=
                &format!("\n{}:{line}: error TS2339: Property '{property}' does not exist.\n", file.path);
        }
        output += if fails { "\nCommand exited with code 1" } else { "\n All tests passed" };
        bash("npm test".to_owned(), output, fails)
    }
}
