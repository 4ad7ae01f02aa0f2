use pifold_fold::{Command, Note, Params, Trigger};
use pifold_generate::Recipe;
use pifold_replay::{Losses, simulate};
use pifold_session::{EntryId, Tokens};
use serde_json::{Value, json};

use crate::recorder::{Recorder, branch, params};

const LINES: [&str; 4] = [
    "let first = one + two;",
    "let second = two + three;",
    "let third = three + four;",
    "let fourth = four + five;",
];

fn begun() -> Recorder {
    let mut recorder = Recorder::after(r#"{"type":"session","version":3,"id":"s"}"#);
    recorder.say("user", "Go.");
    recorder
}

/// A call and its result, whose id it gives.
fn call(recorder: &mut Recorder, tool: &str, arguments: Value, output: &str) -> EntryId {
    let id = format!("call{}", recorder.file.len());
    let call = json!({"type": "toolCall", "id": id, "name": tool, "arguments": arguments});
    recorder.append(json!({"type": "message", "message": {"role": "assistant", "content": [call]}}));
    let result = json!({"role": "toolResult", "toolCallId": id, "toolName": tool, "content": output});
    recorder.append(json!({"type": "message", "message": result}));
    recorder.leaf().unwrap()
}

fn run(recorder: &mut Recorder, command: &str, output: &str) -> EntryId {
    call(recorder, "bash", json!({"command": command}), output)
}

/// Keeps nothing, unless `first_kept` is given.
fn cut(recorder: &mut Recorder, summary: &str, first_kept: Option<&EntryId>) {
    recorder.append(json!({"type": "compaction", "summary": summary, "firstKeptEntryId": first_kept}));
}

fn replace(recorder: &mut Recorder, target: &EntryId, text: &str) {
    recorder.append(json!({"type": "context_edit", "targetId": target, "replacement": {"content": text}}));
}

/// The names unseen, and the names used.
fn names(recorder: &Recorder) -> (usize, usize) {
    let losses = Losses::of(&branch(&recorder.file));
    (losses.names_unseen, losses.names_used)
}

#[test]
fn a_name_is_unseen_if_it_came_earlier_and_neither_the_summary_nor_the_tail_has_it() {
    let mut recorder = begun();
    run(&mut recorder, "ls", "lostName in_summary src/lost.rs 1a2b3c4d keptName");
    recorder.say("user", "Look at keptName.");
    let tail = recorder.leaf();
    cut(&mut recorder, "It saw in_summary and onlyInSummary.", tail.as_ref());
    run(&mut recorder, "grep lostName in_summary keptName onlyInSummary newName lost.rs 1a2b3c4d plain", "");
    assert_eq!(names(&recorder), (3, 5));
}

#[test]
fn a_name_counts_once_a_reply_and_is_seen_again_once_it_has_been_used() {
    let mut recorder = begun();
    run(&mut recorder, "ls", "lostName");
    cut(&mut recorder, "Nothing.", None);
    run(&mut recorder, "grep lostName lostName", "");
    run(&mut recorder, "grep lostName", "");
    assert_eq!(names(&recorder), (1, 2));
}

#[test]
fn a_prune_loses_what_neither_its_recap_nor_another_entry_has_until_it_is_written_back() {
    const OUTPUT: &str = "lostName inRecap twiceShown writtenBack";
    let mut recorder = begun();
    let result = run(&mut recorder, "ls", OUTPUT);
    run(&mut recorder, "ls -a", "twiceShown");
    replace(&mut recorder, &result, "names: inRecap");
    run(&mut recorder, "grep lostName inRecap twiceShown", "");
    assert_eq!(names(&recorder), (1, 3));

    replace(&mut recorder, &result, OUTPUT);
    run(&mut recorder, "grep writtenBack", "");
    assert_eq!(names(&recorder), (1, 4));
}

#[test]
fn a_later_cut_takes_the_earlier_summary_away_and_may_keep_more() {
    let mut recorder = begun();
    run(&mut recorder, "ls", "inFirstSummary");
    recorder.say("user", "Mind keptAgain.");
    let tail = recorder.leaf();
    cut(&mut recorder, "inFirstSummary", None);
    cut(&mut recorder, "Nothing.", tail.as_ref());
    run(&mut recorder, "grep keptAgain", "");
    assert_eq!(names(&recorder), (0, 1));
    run(&mut recorder, "grep inFirstSummary", "");
    assert_eq!(names(&recorder), (1, 2));
}

#[test]
fn a_cut_counts_from_when_it_is_shown_though_pi_has_yet_to_write_it() {
    let mut recorder = begun();
    let listing: Vec<String> = (0..400).map(|number| format!("rateOfZone{number}")).collect();
    run(&mut recorder, "ls", &listing.join("\n"));
    recorder.say("assistant", "Listed.");
    recorder.note(Note::Command(Command::Cut { keep: Some(0) }));
    let decision =
        recorder.fold.decide(&Params { summary_tokens: Tokens(300), ..params() }, Trigger::Request);
    let summary = decision.clone().unwrap().summary.unwrap();
    recorder.note(Note::Pending(decision.unwrap()));
    run(&mut recorder, &listing.join(" "), "");

    let kept = listing.iter().filter(|name| summary.split_whitespace().any(|word| word == *name)).count();
    assert!(0 < kept && kept < 400);
    assert_eq!(names(&recorder), (400 - kept, 400));
}

#[test]
fn what_the_model_was_never_sent_is_neither_earlier_nor_a_use() {
    let mut recorder = begun();
    run(&mut recorder, "ls", "lostName");
    let private = json!({"role": "bashExecution", "command": "env", "output": "privateName", "excludeFromContext": true});
    recorder.append(json!({"type": "message", "message": private}));
    cut(&mut recorder, "Nothing.", None);
    let never_run =
        json!({"type": "toolCall", "id": "x", "name": "bash", "arguments": {"command": "lostName"}});
    let aborted = json!({"role": "assistant", "content": [never_run], "stopReason": "aborted"});
    recorder.append(json!({"type": "message", "message": aborted}));
    run(&mut recorder, "grep privateName lostName", "");
    assert_eq!(names(&recorder), (1, 1));
}

#[test]
fn an_edit_is_a_reread_if_more_than_half_of_the_earlier_lines_that_it_quotes_are_gone() {
    // The rereads and the quoting edits, where the summary has the first so many lines.
    let rereads = |kept: usize, old: &str| {
        let mut recorder = begun();
        call(&mut recorder, "read", json!({"path": "sums"}), &format!("{}\n}} else {{", LINES.join("\n")));
        cut(&mut recorder, &format!("file sums:\n  {}", LINES[..kept].join("\n  ")), None);
        call(
            &mut recorder,
            "edit",
            json!({"path": "sums", "edits": [{"oldText": old, "newText": ""}]}),
            "ok",
        );
        let losses = Losses::of(&branch(&recorder.file));
        (losses.rereads, losses.quoting_edits)
    };
    let all = LINES.join("\n");
    assert_eq!([0, 1, 2, 4].map(|kept| rereads(kept, &all)), [(1, 1), (1, 1), (0, 1), (0, 1)]);
    assert_eq!(rereads(0, "} else {"), (0, 0));
    assert_eq!(rereads(0, "a line that no entry had"), (0, 0));
    assert_eq!(rereads(1, &format!("{}\na line that no entry had\nand another like it", LINES[0])), (0, 1));
}

#[test]
fn nothing_is_lost_with_no_cut_and_a_cut_changes_only_how_much_is() {
    let recorded = branch(&Recipe::new(4).entries(500).linear().text());
    let tight = Params { summary_tokens: Tokens(300), keep_tokens: Tokens(0), ..params() };
    let (whole, cut) = (Losses::of(&recorded), Losses::of(&simulate(&recorded, &tight)));
    assert_eq!((whole.names_unseen, whole.rereads), (0, 0));
    assert_eq!((cut.names_used, cut.quoting_edits), (whole.names_used, whole.quoting_edits));
    assert!(cut.names_unseen > 0, "{cut:?}");
}
