//! Actions, tracked commands, and what is unresolved.

use pifold_fold::Params;
use pifold_generate::Exchange;

use crate::support::{budget, section, session, summary, summary_under};

fn failed_lint() -> Exchange {
    let output = "> eslint\n\nrefresh.ts:42: error: 'retryCount' is never read\n\nCommand exited with code 1";
    Exchange::bash("cd /app && npm run lint", output).failing()
}

#[test]
fn each_action_is_listed_once_with_its_latest_outcome() {
    let mut session = session();
    session
        .call(failed_lint())
        .call(Exchange::read("a.ts", "").failing())
        .call(Exchange::bash("npm run lint", ""));
    assert_eq!(
        section(&summary(&session), "Actions"),
        ["#4 read a.ts (failed, #5)", "#6 bash npm run lint (ok, #7)"]
    );
}

#[test]
fn a_failure_stands_until_the_same_command_succeeds() {
    let mut session = session();
    session.call(failed_lint()).call(Exchange::bash("npm test", "12 passed"));
    let expected = ["#3 bash npm run lint: refresh.ts:42: error: 'retryCount' is never read"];
    assert_eq!(section(&summary(&session), "Unresolved"), expected);
    session.call(Exchange::bash("npm run lint --fix 2>&1 | tail", "clean"));
    assert_eq!(section(&summary(&session), "Unresolved"), [""; 0]);
}

#[test]
fn a_failure_behind_a_pipe_is_noticed_and_a_search_that_finds_nothing_is_not() {
    let traceback =
        "Traceback (most recent call last):\n  File \"a.py\", in on_failed\nKeyError: 'nonce'\n1 error";
    let mut session = session();
    session
        .call(Exchange::bash("pytest | tail", traceback))
        .call(Exchange::bash("grep -r nonce .", "").failing());
    assert_eq!(section(&summary(&session), "Unresolved"), ["#3 bash pytest | tail: KeyError: 'nonce'"]);
}

#[test]
fn a_failed_check_outlasts_a_failure_that_was_worked_around() {
    let mut session = session();
    session.call(failed_lint()).call(Exchange::bash("pip search x", "not supported").failing());
    session.prompt("one").prompt("two").prompt("three");
    assert!(matches!(section(&summary(&session), "Unresolved")[..], [only] if only.contains("lint")));
}

#[test]
fn a_question_is_open_until_it_is_answered() {
    let mut session = session();
    session.reply("Fixed.\nShall I push?");
    assert_eq!(section(&summary(&session), "Unresolved"), ["#2 assistant asked: Shall I push?"]);
    session.prompt("Which branch is this on?").prompt("And then tidy up the imports");
    assert_eq!(section(&summary(&session), "Unresolved"), ["#3 not yet answered: Which branch is this on?"]);
    assert_eq!(section(&summary(session.reply("On main.")), "Unresolved"), [""; 0]);
}

#[test]
fn only_the_listed_programs_are_tracked() {
    let mut session = session();
    session.call(Exchange::bash("make && sudo /usr/bin/kubectl apply -f app.yaml", ""));
    session.call(Exchange::bash("echo kubectl", ""));
    assert_eq!(section(&summary(&session), "Tracked commands"), [""; 0]);
    let summary =
        summary_under(&session, &Params { track_commands: vec!["kubectl".to_owned()], ..budget(4000) });
    assert_eq!(
        section(&summary, "Tracked commands"),
        ["#2 bash make && sudo /usr/bin/kubectl apply -f app.yaml (ok, #3)"]
    );
}
