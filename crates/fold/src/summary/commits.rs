//! `[Commits]`: the last git commits that really happened.

use pifold_session::Position;

use super::page::Page;
use super::section::{Section, Step, View};
use crate::act::{Act, Effect};
use crate::text::quote;
use crate::text::shell::{self, Invocation};

const SHOWN: usize = 8;
const SUBJECT_WIDTH: usize = 72;
/// What git prints when it makes no commit, even if a `;` or a pipe hides its exit status.
const REFUSALS: [&str; 5] =
    ["nothing to commit", "no changes added", "nothing added", "fatal:", "Aborting commit"];

#[derive(Clone, Debug)]
struct Commit {
    at: Position,
    hash: Option<String>,
    subject: String,
}

#[derive(Clone, Debug, Default)]
pub struct Commits {
    commits: Vec<Commit>,
}

impl Section for Commits {
    fn heading(&self) -> &'static str {
        "Commits"
    }

    fn step(&mut self, step: &Step) {
        for act in step.acts {
            if let Effect::Run(command) = act.effect
                && command.contains("commit")
            {
                self.step_run(act, command);
            }
        }
    }

    fn render(&self, view: &View, page: &mut Page) {
        let latest = view.before_cut(&self.commits, |commit| commit.at).iter().rev().take(SHOWN);
        page.add_latest(latest.map(|commit| {
            let hash = commit.hash.as_deref().unwrap_or("(no hash)");
            format!("{hash} {} {}", quote::line(&commit.subject, SUBJECT_WIDTH), view.pointer(commit.at))
        }));
    }
}

impl Commits {
    fn step_run(&mut self, act: &Act, command: &str) {
        let mut printed = act.output.lines().filter_map(confirmation);
        let invocations = shell::invocations(command);
        for (index, invocation) in invocations.iter().enumerate() {
            let Some(arguments) = commit_arguments(invocation) else { continue };
            let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
            let is_silent = has("--quiet")
                || has(">")
                || arguments.iter().any(|argument| is_short_flags(argument) && argument.contains('q'))
                || invocations.get(index + 1).is_some_and(|next| next.is_piped);
            let went_well = !act.failed && !REFUSALS.iter().any(|refusal| act.output.contains(refusal));
            let (hash, subject) = match printed.next() {
                Some((hash, subject)) => (Some(hash.to_owned()), Some(subject)),
                None if is_silent && went_well && !has("--dry-run") => (None, subject(invocation, arguments)),
                None => continue,
            };
            let amended = has("--amend").then(|| self.commits.pop()).flatten().map(|commit| commit.subject);
            let subject = subject.map(str::to_owned).or(amended).unwrap_or_default();
            self.commits.push(Commit { at: act.result_at, hash, subject });
        }
    }
}

/// The arguments after `git commit`, if that is what this is.
fn commit_arguments(invocation: &Invocation) -> Option<&[String]> {
    let (_, mut arguments) = invocation.command().filter(|(program, _)| *program == "git")?;
    loop {
        arguments = match arguments.first()?.as_str() {
            "commit" => return Some(&arguments[1..]),
            "-C" | "-c" => arguments.get(2..)?,
            option if option.starts_with('-') => &arguments[1..],
            _ => return None,
        };
    }
}

/// The hash and the subject in git's `[main 1a2b3c4] Fix it`.
fn confirmation(line: &str) -> Option<(&str, &str)> {
    let (place, subject) = line.strip_prefix('[')?.split_once("] ")?;
    let (_, hash) = place.rsplit_once(' ')?;
    (hash.len() >= 7 && hash.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some((hash, subject))
}

fn is_short_flags(argument: &str) -> bool {
    argument.strip_prefix('-').is_some_and(|flags| flags.bytes().all(|byte| byte.is_ascii_alphabetic()))
}

fn subject<'a>(invocation: &'a Invocation, arguments: &'a [String]) -> Option<&'a str> {
    let takes_message = |flag: &str| flag == "--message" || (is_short_flags(flag) && flag.ends_with('m'));
    let given = arguments.windows(2).find(|pair| takes_message(&pair[0])).map(|pair| pair[1].as_str());
    let attached = || arguments.iter().find_map(|argument| argument.strip_prefix("--message="));
    let message = given.or_else(attached).unwrap_or(&invocation.input);
    message.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with("$(cat"))
}
