//! The ways in which Pi writes one conversation out a second time.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::transcript::line;

/// The header, and the branch that ends at the last entry.
fn last_branch(session: &str) -> (Value, Vec<Value>) {
    let mut lines = session.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let header = lines.next().unwrap_or_default();
    let entries: Vec<Value> = lines.collect();
    let by_id: HashMap<_, _> = entries.iter().map(|entry| (entry["id"].as_str(), entry)).collect();
    let parent = |entry: &&Value| entry["parentId"].as_str().and_then(|id| by_id.get(&Some(id)).copied());
    let mut branch: Vec<Value> = std::iter::successors(entries.last(), parent).cloned().collect();
    branch.reverse();
    (header, branch)
}

fn to_file(header: Value, entries: Vec<Value>) -> String {
    std::iter::once(header).chain(entries).map(|entry| line(&entry)).collect()
}

/// The last branch as a new session in another folder, without its labels, as `/fork` writes it.
pub fn fork(session: &str) -> String {
    let (mut header, mut branch) = last_branch(session);
    header["id"] = json!(header["id"].as_str().unwrap_or_default().chars().rev().collect::<String>());
    header["cwd"] = json!("/projects/fork");
    branch.retain(|entry| entry["type"] != "label");
    let mut parent = Value::Null;
    for entry in &mut branch {
        entry["parentId"] = std::mem::replace(&mut parent, entry["id"].clone());
    }
    to_file(header, branch)
}

/// The last branch in format version 1, which has no ids: the file as it was before Pi migrated it.
pub fn to_version_1(session: &str) -> String {
    let (mut header, mut branch) = last_branch(session);
    let ids: Vec<Value> = branch.iter().map(|entry| entry["id"].clone()).collect();
    header.as_object_mut().map(|fields| fields.remove("version"));
    for fields in branch.iter_mut().filter_map(Value::as_object_mut) {
        fields.retain(|key, _| key != "id" && key != "parentId");
        if let Some(first_kept) = fields.remove("firstKeptEntryId") {
            let index = ids.iter().position(|id| *id == first_kept).map(|index| index + 1);
            fields.insert("firstKeptEntryIndex".to_owned(), json!(index));
        }
    }
    to_file(header, branch)
}
