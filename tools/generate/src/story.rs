//! What the person and the agent do: task after task of reading, editing, testing and committing.

use std::io::{self, Write};

use serde_json::json;

use crate::Recipe;
use crate::project::SourceFile;
use crate::transcript::{Exchange, Transcript};
use crate::words::{Words, capitalised};

const PROJECT_FILES: usize = 24;
const REQUESTS: [&str; 5] = [
    "The {a} {n} makes FUNCTION fail after the second attempt. Find out why and fix it.",
    "FUNCTION should {v} the {n} before it touches the {n}. Can you change that?",
    "Add a check to FUNCTION so that any {a} {n} is rejected, with a test.",
    "Customers report that the {n} page shows the {a} {n}. I suspect FUNCTION.",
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
    "FUNCTION now rejects any {a} {n}. I left the {n} alone, since other callers {v} it.",
    "Fixed in FUNCTION: the {n} was {a} whenever two calls overlapped. Shall I also {v} the {n}?",
];
const TEST_CASES: [&str; 3] = ["can {v} the {a} {n}", "keeps the {n} when it is {a}", "rejects any {a} {n}"];

struct Story {
    transcript: Transcript,
    files: Vec<SourceFile>,
}

pub fn tell(recipe: &Recipe, out: &mut dyn Write) -> io::Result<()> {
    let mut story = Story { transcript: Transcript::new(recipe.seed), files: Vec::new() };
    story.transcript.entry(json!({"type": "model_change", "provider": "example", "modelId": "example-1"}));
    for task in 1.. {
        out.write_all(std::mem::take(&mut story.transcript.text).as_bytes())?;
        if story.transcript.entries >= recipe.entries {
            break;
        }
        let (suffix, files) = if recipe.has_only_new_names {
            story.files.clear();
            (format!("_{task}"), 4)
        } else {
            (String::new(), PROJECT_FILES.min(3 + task))
        };
        story.files.resize_with(files, || SourceFile::new(&mut story.transcript.words, suffix.clone()));
        let fork_point = story.transcript.leaf.clone();
        story.task();
        if recipe.has_branches && story.words().one_in(12) {
            let left = std::mem::replace(&mut story.transcript.leaf, fork_point);
            let summary = story.words().phrase(&["Tried to {v} the {n} another way, and gave that up."]);
            story.transcript.entry(json!({"type": "branch_summary", "fromId": left, "summary": summary}));
            story.task();
        }
    }
    Ok(())
}

impl Story {
    fn words(&mut self) -> &mut Words {
        &mut self.transcript.words
    }

    fn task(&mut self) {
        let count = self.files.len();
        let (main, other) = (self.words().below(count), self.words().below(count));
        let index = self.transcript.words.below(self.files[main].functions.len());
        let function = self.files[main].functions[index].clone();
        self.request(&function);
        self.interruption(main);

        let plan = self.words().phrase(&PLANS);
        self.transcript.turn(&plan, &[self.grep(&function), self.read(main), self.read(other)]);
        for attempt in (0..=self.words().below(2)).rev() {
            let (before, after) = self.files[main].edit(&mut self.transcript.words);
            self.transcript.call(Exchange::edit(&self.files[main].path, &before, &after));
            let test = self.test(main, attempt > 0);
            self.transcript.turn("Running the tests.", &[test]);
        }
        if self.words().one_in(3) {
            let subject = self.words().phrase(&["{v} the {a} {n}", "fix {a} {n} handling"]);
            let output =
                format!("[main {}] {subject}\n 1 file changed, 2 insertions(+)\n", self.words().hex(7));
            self.transcript.call(Exchange::bash(&format!("git commit -am \"{subject}\""), &output));
        }
        let report = self.words().phrase(&REPORTS).replace("FUNCTION", &function);
        self.transcript.reply(&report);
    }

    fn request(&mut self, function: &str) {
        let words = self.words();
        let mut request = words.phrase(&REQUESTS).replace("FUNCTION", function);
        if words.one_in(8) {
            request += &words.phrase(&INSTRUCTIONS);
        }
        let screenshot = (words.one_in(25))
            .then(|| json!({"type": "image", "mimeType": "image/png", "data": words.base64(12_000)}));
        self.transcript.prompt_with(&request, screenshot);
    }

    /// Now and then, something other than the work.
    fn interruption(&mut self, file: usize) {
        let (path, transcript) = (&self.files[file].path, &mut self.transcript);
        match transcript.words.below(24) {
            0 => transcript
                .aborted("I'll start over with", &[Exchange::bash(&format!("rm {path}"), "")])
                .prompt("No, keep that file."),
            1 => transcript.message(json!({
                "role": "bashExecution", "command": "git status --short", "exitCode": 0, "cancelled": false,
                "truncated": false, "output": format!(" M {path}\n"),
            })),
            2 => transcript.entry(json!({
                "type": "custom_message", "customType": "reminder", "display": true, "content": "CI is green on main.",
            })),
            3 => transcript.entry(json!({"type": "label", "targetId": transcript.leaf, "label": "start"})),
            _ => transcript,
        };
    }

    fn read(&self, file: usize) -> Exchange {
        Exchange::read(&self.files[file].path, &self.files[file].text())
    }

    fn grep(&self, function: &str) -> Exchange {
        let stem = function.split(|c: char| c.is_ascii_uppercase()).next().unwrap_or(function);
        let hits = self.files.iter().flat_map(|file| {
            let lines = file.lines.iter().enumerate().filter(|(_, line)| line.contains(stem));
            lines.map(|(number, line)| format!("{}:{}:{line}\n", file.path, number + 1))
        });
        Exchange::bash(&format!("rg -n {stem} src"), &hits.take(30).collect::<String>())
    }

    fn test(&mut self, file: usize, fails: bool) -> Exchange {
        let (file, words) = (&self.files[file], &mut self.transcript.words);
        let mut output =
            format!("> vitest run\n\n {}\n", file.path.replace("src/", "tests/").replace(".ts", ".test.ts"));
        for function in file.functions.iter().flat_map(|function| [function; 3]) {
            output += &format!("   ✓ {function} > {} {}ms\n", words.phrase(&TEST_CASES), words.below(90));
        }
        if !fails {
            return Exchange::bash("npm test", &(output + "\n All tests passed"));
        }
        let line = words.below(file.lines.len());
        let property = words.adjective().to_owned() + &capitalised(words.noun());
        output += &format!("\n{}:{line}: error TS2339: Property '{property}' does not exist.\n", file.path);
        Exchange::bash("npm test", &(output + "\nCommand exited with code 1")).failing()
    }
}
