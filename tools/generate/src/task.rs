//! One piece of work, with words that fit the code it is about.

use std::sync::LazyLock;

use crate::project::SourceFile;
use crate::words::{Words, fill};

static TEMPLATES: LazyLock<Vec<[&str; 8]>> = LazyLock::new(|| {
    let tasks = include_str!("tasks.txt").split("\n\n").skip(1);
    tasks.map(|task| task.lines().collect::<Vec<_>>().try_into().expect("a task has eight lines")).collect()
});

pub struct Task {
    pub function: String,
    pub request: String,
    pub plan: String,
    pub finding: String,
    /// What the fix must import.
    pub symbol: String,
    pub fix: String,
    pub test: String,
    pub subject: String,
    pub report: String,
}

impl Task {
    /// The `number`th kind of task, for some function of `file`.
    pub fn new(words: &mut Words, file: &SourceFile, number: usize) -> Self {
        let function = words.pick(&file.functions).clone();
        let [request, plan, finding, symbol, fix, test, subject, report] =
            TEMPLATES[number % TEMPLATES.len()].map(|template| file.phrase(words, template));
        let named = |text: String| {
            fill(&text, |key| match key {
                "function" => Some(function.clone()),
                "symbol" => Some(symbol.clone()),
                _ => None,
            })
        };
        let [request, plan, finding, fix, test, subject, report] =
            [request, plan, finding, fix, test, subject, report].map(named);
        Self { function, request, plan, finding, symbol, fix: format!("  {fix}"), test, subject, report }
    }
}
