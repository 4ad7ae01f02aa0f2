use std::sync::LazyLock;

use pifold_fold::{Advice, Command, Note, Trigger, VERSION};
use pifold_generate::{Recipe, fork};
use pifold_replay::{Altered, Finding, Kind, Verdict, replay};
use pifold_session::Entry;
use serde_json::json;

use crate::recorder::{Recorder, altered, change_one_character, params, read};

static BRANCHED: LazyLock<String> = LazyLock::new(|| Recorder::playing(Recipe::new(3).entries(900)).file);
static FOUND: LazyLock<Vec<Finding>> = LazyLock::new(|| findings(&BRANCHED));

fn findings(file: &str) -> Vec<Finding> {
    replay(&read(file))
}

fn verdicts(file: &str) -> Vec<Verdict> {
    findings(file).iter().map(|finding| finding.verdict).collect()
}

fn first_difference(file: &str) -> (u64, Verdict) {
    findings(file).iter().find(|finding| finding.differs()).map(|found| (found.line, found.verdict)).unwrap()
}

fn line_of_last_entry(finding: &Finding) -> u64 {
    read(&BRANCHED).get(&finding.entry).unwrap().line
}

fn nth(kind: Kind, index: usize) -> &'static Finding {
    FOUND.iter().filter(|finding| finding.kind == kind).nth(index).unwrap()
}

fn uncut() -> Recorder {
    Recorder::after(&Recipe::new(5).entries(80).linear().text())
}

#[test]
fn every_decision_on_every_branch_is_identical() {
    let findings = &*FOUND;
    for kind in [Kind::Cut, Kind::Prune, Kind::BranchSummary] {
        assert!(findings.iter().filter(|finding| finding.kind == kind).count() > 1, "few of {kind:?}");
    }
    assert!(findings.iter().any(|finding| !finding.on_last_branch));
    assert!(findings.iter().all(|finding| finding.verdict == Verdict::Identical), "{findings:#?}");
}

#[test]
fn a_fork_lacks_only_the_sources_of_its_branch_summaries() {
    let original: Vec<_> = FOUND.iter().filter(|finding| finding.on_last_branch).collect();
    let forked = findings(&fork(&BRANCHED));
    assert_eq!(forked.len(), original.len());
    for (forked, original) in forked.iter().zip(&original) {
        let is_branch_summary = forked.kind == Kind::BranchSummary;
        assert_eq!(
            forked.verdict,
            if is_branch_summary { Verdict::MissingSource } else { Verdict::Identical }
        );
        assert_eq!(forked.subject(), original.subject());
    }
}

#[test]
fn an_altered_message_is_found_at_the_first_decision_after_it() {
    let session = read(&BRANCHED);
    let (branch, second_cut) = (session.last_branch(), nth(Kind::Cut, 1));
    let is_result = |entry: &Entry| entry.message().is_some_and(|message| message.result().is_some());
    let mut entries = branch.slots().iter().map(|slot| &slot.entry);
    let line = entries.find(|entry| entry.line > second_cut.line && is_result(entry)).unwrap().line;
    let file =
        altered(&BRANCHED, line, |entry| change_one_character(&mut entry["message"]["content"][0]["text"]));
    // A branch summary is made from the entries that were left, and from no others.
    let next =
        FOUND.iter().find(|finding| finding.line > line && finding.kind != Kind::BranchSummary).unwrap();
    assert_eq!(first_difference(&file), (next.line, Verdict::Differs(Altered::History)));
}

#[test]
fn an_altered_summary_edit_or_tail_is_told_from_an_altered_history() {
    let (cut, prune, left) = (nth(Kind::Cut, 1), nth(Kind::Prune, 1), nth(Kind::BranchSummary, 0));
    type Change = fn(&mut serde_json::Value);
    let changes: [(&Finding, Change); _] = [
        (cut, |entry| change_one_character(&mut entry["summary"])),
        (cut, |entry| entry["firstKeptEntryId"] = json!("9e3779b1")),
        (left, |entry| change_one_character(&mut entry["summary"])),
        (prune, |entry| change_one_character(&mut entry["replacement"]["content"][0]["text"])),
        (prune, |entry| entry["replacement"] = json!(null)),
        (prune, |entry| entry["targetId"] = json!("9e3779b1")),
    ];
    for (finding, change) in changes {
        let file = altered(&BRANCHED, line_of_last_entry(finding), change);
        assert_eq!(first_difference(&file), (finding.line, Verdict::Differs(Altered::Output)));
    }
}

#[test]
fn a_record_that_the_fold_would_not_have_written_differs() {
    let mut recorder = uncut();
    let decision = recorder.fold.decide(&params(), Trigger::Manual).unwrap();
    let line = recorder.carry_out(&decision);
    let forged = altered(&recorder.file, line, |entry| {
        let hash = pifold_fold::Record::hash_output(&[], decision.record.kept_from, Some("All is well."));
        (entry["summary"], entry["details"]["pifold"]["output"]) = (json!("All is well."), json!(hash));
    });
    let unreadable = altered(&recorder.file, line, |entry| entry["details"]["pifold"]["prefix"] = json!("z"));
    for file in [forged, unreadable] {
        assert_eq!(verdicts(&file), [Verdict::Differs(Altered::Record)]);
    }
}

#[test]
fn the_hashes_of_another_version_are_still_checked() {
    let mut recorder = uncut();
    let mut decision = recorder.fold.decide(&params(), Trigger::Manual).unwrap();
    decision.record.fold = VERSION + 1;
    let line = recorder.carry_out(&decision);
    assert_eq!(verdicts(&recorder.file), [Verdict::OtherVersion]);
    let summary = altered(&recorder.file, line, |entry| change_one_character(&mut entry["summary"]));
    assert_eq!(verdicts(&summary), [Verdict::Differs(Altered::Output)]);
    let history = altered(&recorder.file, 3, |entry| entry["message"]["content"] = json!("other"));
    assert_eq!(verdicts(&history), [Verdict::Differs(Altered::History)]);
}

#[test]
fn a_pending_decision_and_the_entries_that_carry_it_out_are_one() {
    for command in [Command::Cut { keep: Some(0) }, Command::Prune] {
        let mut recorder = uncut();
        recorder.note(Note::Command(command));
        let decision = recorder.fold.decide(&params(), Trigger::Request).unwrap();
        let noted = recorder.note(Note::Pending(decision.clone()));
        assert_eq!(verdicts(&recorder.file), [Verdict::Identical]);
        recorder.say("user", "go on");
        recorder.say("assistant", "done");
        let written = recorder.carry_out(&decision);
        assert_eq!(verdicts(&recorder.file), [Verdict::Identical]);

        let file = altered(&recorder.file, written, |entry| match decision.summary {
            Some(_) => change_one_character(&mut entry["summary"]),
            None => change_one_character(&mut entry["replacement"]["content"][0]["text"]),
        });
        assert_eq!(first_difference(&file), (noted, Verdict::Differs(Altered::Output)));
    }
}

#[test]
fn another_extension_may_write_between_a_decision_and_its_entries() {
    let mut recorder = uncut();
    recorder.say("user", "go on");
    let decision = recorder.fold.decide(&params(), Trigger::Manual).unwrap();
    recorder.append(json!({"type": "custom_message", "customType": "reminder", "content": "CI is red."}));
    recorder.carry_out(&decision);
    assert_eq!(verdicts(&recorder.file), [Verdict::Identical]);
}

#[test]
fn what_others_decided_is_listed_and_not_judged() {
    let mut recorder = uncut();
    let target = recorder.leaf();
    recorder.append(json!({"type": "context_edit", "targetId": target, "replacement": null}));
    recorder.append(json!({"type": "compaction", "summary": "## Goal\nWork", "details": {"readFiles": []}}));
    recorder.say("user", "go on");
    recorder.say("assistant", &"word ".repeat(4000));
    recorder.decide(&params(), Trigger::Manual).unwrap();
    let subjects: Vec<_> = findings(&recorder.file).iter().map(|found| (found.cut, found.verdict)).collect();
    assert_eq!(
        subjects,
        [(None, Verdict::Foreign), (Some(1), Verdict::Foreign), (Some(2), Verdict::Identical)]
    );
}

#[test]
fn a_cycle_of_parents_or_a_lost_line_is_an_altered_history() {
    let mut recorder = uncut();
    recorder.decide(&params(), Trigger::Manual).unwrap();
    let cycle = altered(&recorder.file, 2, |entry| entry["parentId"] = json!(recorder.leaf()));
    let torn = altered(&recorder.file, 20, |entry| *entry = json!(7));
    for file in [cycle, torn] {
        assert_eq!(verdicts(&file), [Verdict::Differs(Altered::History)]);
    }
}

#[test]
fn a_recap_that_a_model_wrote_replays_from_its_recorded_answer() {
    let mut recorder = uncut();
    recorder.note(Note::Command(Command::Prune));
    let position = recorder.fold.decide(&params(), Trigger::Turn).unwrap().edits[0].position;
    let line =
        recorder.note(Note::Advice(vec![Advice::Recap { position, text: "Seven tests ran.".to_owned() }]));
    let decision = recorder.decide(&params(), Trigger::Turn).unwrap();
    assert!(decision.edits[0].text.contains("Seven tests ran."));
    assert_eq!(verdicts(&recorder.file), [Verdict::Identical]);

    let file = altered(&recorder.file, line, |entry| {
        change_one_character(&mut entry["data"]["advice"][0]["recap"]["text"])
    });
    assert_eq!(verdicts(&file), [Verdict::Differs(Altered::History)]);
}
