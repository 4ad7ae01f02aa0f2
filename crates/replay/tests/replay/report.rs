use pifold_generate::{Exchange, Recipe, Transcript};
use pifold_replay::report;
use serde_json::{Value, json};

use crate::recorder::{Recorder, read};

fn page(file: &str) -> String {
    let session = read(file);
    report(&session, &session.last_branch(), None)
}

fn element(page: &str, id: &str) -> Value {
    let (_, rest) = page.split_once(&format!("<script type=\"application/json\" id=\"{id}\">")).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn secrets_and_what_the_model_never_saw_stay_out() {
    let key = format!("ghp_{}", "a1B2".repeat(9));
    let private = json!({"role": "bashExecution", "command": "ls", "output": "privateOutput", "excludeFromContext": true});
    let file = Transcript::new(1)
        .prompt(&format!("Use {key}"))
        .call(Exchange::bash("cat .env", "DATABASE=plainCredential"))
        .entry(json!({"type": "message", "message": private}))
        .reply("ordinaryReply")
        .entry(json!({"type": "compaction", "summary": format!("The key is {key}")}))
        .text()
        .to_owned();
    let page = page(&file);
    assert!(page.contains("ordinaryReply") && page.contains("The key is [secret]"));
    for hidden in [&key[..12], "plainCredential", "privateOutput"] {
        assert!(!page.contains(hidden), "{hidden} is in the page");
    }
}

#[test]
fn the_parts_of_each_request_add_up_to_its_size() {
    let overview = element(&page(&Recorder::playing(Recipe::new(2).entries(400)).file), "overview");
    assert!(overview["totals"]["prunes"].as_u64() > Some(0));
    for turn in overview["turns"].as_array().unwrap() {
        let parts: u64 = turn[3].as_array().unwrap().iter().map(|part| part.as_u64().unwrap()).sum();
        assert!(parts.abs_diff(turn[1].as_u64().unwrap()) < 16, "{turn}");
    }
}

#[test]
fn a_branch_summary_can_open_the_entries_of_the_branch_that_was_left() {
    let entries = element(&page(&Recorder::playing(Recipe::new(3).entries(500)).file), "entries");
    let summary =
        entries["onBranch"].as_array().unwrap().iter().find(|entry| entry[0] == "branch summary").unwrap();
    let text = summary[4].as_str().unwrap();
    let pointer = &text[text.find('@').unwrap()..][..11];
    assert_eq!(entries["elsewhere"][pointer][0], "user");
}
