//! What each kind of entry is read as.

use pifold_session::{Block, Body, Role, Shell, Tokens};
use serde_json::json;

use crate::support::{chain, message, said, wrapped};

#[test]
fn an_unknown_type_or_role_keeps_the_branch_together() {
    let branch = chain(&[
        wrapped(json!({"role": "user", "content": "before"})),
        json!({"type": "hologram", "content": 7, "message": [1], "summary": {}}),
        wrapped(json!({"role": "narrator", "content": "unseen"})),
        wrapped(json!(null)),
        wrapped(json!({"role": "user", "content": "after"})),
    ]);
    assert_eq!(said(&branch), ["before", "after"]);
    assert_eq!(branch.slots()[1].entry.body, Body::Other("hologram".to_owned()));
}

#[test]
fn content_may_be_null_a_string_or_blocks_of_unknown_kinds() {
    for (content, expected) in [
        ("null", ""),
        ("42", ""),
        (r#""plain""#, "plain"),
        (
            r#"[{"type":"audio","data":{}},null,{"type":"text","text":"a"},{"type":"text","text":"b"}]"#,
            "a\nb",
        ),
    ] {
        assert_eq!(message(&format!(r#"{{"role":"assistant","content":{content}}}"#)).prose(), expected);
    }
}

#[test]
fn a_reply_has_its_calls_and_its_usage_but_no_signatures() {
    let reply = message(
        r#"{"role":"assistant","stopReason":"toolUse","usage":{"input":5,"output":7,"cacheRead":100},"content":[
            {"type":"thinking","thinking":"Hm.","thinkingSignature":"c2lnbmF0dXJl"},
            {"type":"toolCall","id":"c1","name":"read","arguments":{"path":"a.ts"}}]}"#
            .replace('\n', "")
            .as_str(),
    );
    assert_eq!(reply.blocks[0], Block::Thinking("Hm.".to_owned()));
    assert_eq!(reply.calls().next().unwrap().arguments, json!({"path": "a.ts"}));
    assert!(matches!(reply.role, Role::Assistant(reply) if reply.usage.total() == Tokens(112)));
}

#[test]
fn failed_replies_and_private_commands_are_not_sent() {
    assert!(!message(r#"{"role":"assistant","stopReason":"aborted"}"#).is_sent());
    assert!(!message(r#"{"role":"assistant","stopReason":"error"}"#).is_sent());
    assert!(!message(r#"{"role":"bashExecution","excludeFromContext":true}"#).is_sent());
    assert!(message(r#"{"role":"assistant","stopReason":"length"}"#).is_sent());
}

#[test]
fn a_shell_run_fails_by_its_status_or_by_being_cancelled() {
    for (fields, failed) in
        [(r#""exitCode":0"#, false), (r#""exitCode":-1"#, true), (r#""cancelled":true"#, true)]
    {
        let run =
            message(&format!(r#"{{"role":"bashExecution","command":"make","output":"done",{fields}}}"#));
        assert_eq!(run.role, Role::Shell(Shell { command: "make".to_owned(), failed, private: false }));
        assert_eq!(run.prose(), "done");
    }
}

#[test]
fn a_result_has_the_calls_nested_in_it() {
    let calls = json!([{"name": "read", "status": "ok"}, {"name": "edit", "status": "error"}]);
    let result = message(&json!({"role": "toolResult", "nestedCalls": {"calls": calls}}).to_string());
    let nested: Vec<_> =
        result.result().unwrap().nested.iter().map(|each| (&*each.call.name, each.succeeded)).collect();
    assert_eq!(nested, [("read", true), ("edit", false)]);
}

#[test]
fn a_two_megabyte_image_is_read_and_costs_what_pi_says() {
    let image = json!({"type": "image", "mimeType": "image/png", "data": "QUJD".repeat(500_000)});
    let prompt = message(&json!({"role": "user", "content": [image]}).to_string());
    assert_eq!(prompt.images().next().unwrap().data.len(), 2_000_000);
    assert_eq!((prompt.tokens(), &*prompt.prose()), (Tokens(1200), ""));
}
