//! From a transcript to its summary, and to the parts of that.

use pifold_fold::{Fold, Params};
use pifold_generate::Transcript;
use pifold_session::{Session, Tokens};
use serde_json::json;

pub fn fold_of(file: &str) -> Fold {
    Fold::of(&Session::read(file.as_bytes()).unwrap().last_branch())
}

pub fn budget(tokens: u64) -> Params {
    Params { summary_tokens: Tokens(tokens), ..Params::default() }
}

/// A session that starts with a request, which is `#1`.
pub fn session() -> Transcript {
    let mut session = Transcript::new(1);
    session.prompt("Logins fail after a password reset. Find out why.");
    session
}

/// A summary is never larger than what it replaces, so a short session needs this to get its whole budget.
pub fn add_ballast(session: &mut Transcript) -> &mut Transcript {
    session.message(json!({"role": "toolResult", "toolCallId": "none", "content": " ".repeat(32_000)}))
}

/// The summary of all of `session`.
pub fn summary_under(session: &Transcript, params: &Params) -> String {
    let mut fold = fold_of(add_ballast(&mut session.clone()).text());
    fold.summary(fold.history().end(), params)
}

pub fn summary(session: &Transcript) -> String {
    summary_under(session, &budget(4000))
}

/// The lines under `[heading]`.
pub fn section<'a>(summary: &'a str, heading: &str) -> Vec<&'a str> {
    let lines = summary.lines().skip_while(|line| *line != format!("[{heading}]")).skip(1);
    lines.take_while(|line| !line.starts_with('[')).collect()
}

/// The words under `[Names]`, pointers included.
pub fn names(summary: &str) -> Vec<&str> {
    section(summary, "Names").into_iter().flat_map(|line| line.split(' ')).collect()
}

#[track_caller]
pub fn assert_holds(text: &str, present: &[&str], absent: &[&str]) {
    present.iter().for_each(|part| assert!(text.contains(part), "{part:?} is missing from:\n{text}"));
    absent.iter().for_each(|part| assert!(!text.contains(part), "{part:?} is in:\n{text}"));
}
