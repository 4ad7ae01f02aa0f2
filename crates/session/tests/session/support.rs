//! Session files, written by hand.

use pifold_session::{Branch, ContentHash, Message, Position, Session};
use serde_json::{Value, json};

pub const HEADER: &str = r#"{"type":"session","version":3,"id":"s1","cwd":"/app"}"#;

/// A prompt that says its own id. An empty `parent` makes it a root.
pub fn prompt(id: &str, parent: &str) -> String {
    let parent = Some(parent).filter(|parent| !parent.is_empty());
    json!({"type": "message", "id": id, "parentId": parent, "message": {"role": "user", "content": id}})
        .to_string()
}

pub fn file(lines: &[&str]) -> String {
    [HEADER].iter().chain(lines).flat_map(|line| [line, "\n"]).collect()
}

pub fn read(bytes: impl AsRef<[u8]>) -> Session {
    Session::read(bytes.as_ref()).unwrap()
}

/// The branch of `entries`, which get the ids e1, e2 and so on.
pub fn chain(entries: &[Value]) -> Branch {
    let mut text = file(&[]);
    for (index, entry) in entries.iter().enumerate() {
        let mut entry = entry.clone();
        (entry["id"], entry["parentId"]) = (json!(format!("e{}", index + 1)), json!(format!("e{index}")));
        text += &format!("{entry}\n");
    }
    read(text).last_branch()
}

pub fn wrapped(message: Value) -> Value {
    json!({"type": "message", "message": message})
}

/// The message whose JSON is `json`, which need not be JSON that Rust can write.
pub fn message(json: &str) -> Message {
    let session = read(file(&[&format!(r#"{{"type":"message","id":"a","message":{json}}}"#)]));
    assert_eq!(session.warnings(), []);
    session.entries()[0].message().unwrap().clone()
}

/// What `#1`, `#2` and so on say.
pub fn said(branch: &Branch) -> Vec<String> {
    let entries = Position::FIRST.until(branch.end()).map(|at| branch.at(at).unwrap());
    entries.map(|entry| entry.message().unwrap().prose().into_owned()).collect()
}

pub fn hashes(branch: &Branch) -> Vec<ContentHash> {
    Position::FIRST.until(branch.end()).map(|at| branch.at(at).unwrap().content_hash()).collect()
}
