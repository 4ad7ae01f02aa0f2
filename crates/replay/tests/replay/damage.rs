use pifold_fold::{Command, Note, Trigger};
use pifold_generate::Recipe;
use pifold_replay::{Context, Cut, Losses, last_params, replay, report, simulate};
use serde_json::{Value, json};

use crate::recorder::{Recorder, altered, params, read};

/// The JSON pointers of the numbers in `value`.
fn numbers_in(value: &Value, at: String) -> Vec<String> {
    match value {
        Value::Number(_) => vec![at],
        Value::Array(items) => items.first().map_or(Vec::new(), |item| numbers_in(item, format!("{at}/0"))),
        Value::Object(fields) => {
            fields.iter().flat_map(|(key, field)| numbers_in(field, format!("{at}/{key}"))).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn no_number_in_a_record_stops_a_tool_and_none_that_states_a_result_goes_unnoticed() {
    let mut recorder = Recorder::after(&Recipe::new(5).entries(2).linear().text());
    recorder.note(Note::Command(Command::Cut { keep: Some(0) }));
    let decision = recorder.fold.decide(&params(), Trigger::Request).unwrap();
    let line = recorder.note(Note::Pending(decision));
    let entry: Value = serde_json::from_str(recorder.file.lines().last().unwrap()).unwrap();
    recorder.say("assistant", "done");

    for pointer in numbers_in(&entry, String::new()) {
        for number in [0, u64::from(u32::MAX), u64::MAX].map(|number| json!(number)) {
            if entry.pointer(&pointer) == Some(&number) {
                continue;
            }
            let session = read(&altered(&recorder.file, line, |entry| {
                *entry.pointer_mut(&pointer).unwrap() = number.clone()
            }));
            let branch = session.last_branch();
            let params = last_params(&branch).unwrap_or_default();
            Context::of(&branch, None);
            simulate(&branch, &params);
            Losses::of(&branch);
            for cut in Cut::all(&branch) {
                assert!(cut.kept_from <= branch.end(), "{pointer} = {number}");
                cut.refold(&branch, &params);
            }
            report(&session, &branch, None);
            let is_input = pointer.contains("/params/") || pointer.ends_with("/fold");
            assert!(is_input || replay(&session)[0].differs(), "{pointer} = {number}");
        }
    }
}
