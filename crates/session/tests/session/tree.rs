//! The branch that Pi would build.

use pifold_session::{EntryId, Position};
use serde_json::json;

use crate::support::{chain, file, prompt, read, said, wrapped};

fn last_branch(links: &[(&str, &str)]) -> Vec<String> {
    let lines: Vec<String> = links.iter().map(|(id, parent)| prompt(id, parent)).collect();
    said(&read(file(&lines.iter().map(String::as_str).collect::<Vec<_>>())).last_branch())
}

#[test]
fn the_last_entry_of_the_file_is_the_leaf() {
    assert_eq!(last_branch(&[("a", ""), ("b", "a"), ("c", "a")]), ["a", "c"]);
}

#[test]
fn a_missing_parent_starts_the_branch() {
    assert_eq!(last_branch(&[("a", ""), ("c", "lost"), ("d", "c")]), ["c", "d"]);
}

#[test]
fn of_several_roots_only_that_of_the_leaf_counts() {
    assert_eq!(last_branch(&[("a", ""), ("b", "a"), ("c", ""), ("d", "c")]), ["c", "d"]);
}

#[test]
fn of_two_entries_with_one_id_the_later_is_the_parent() {
    assert_eq!(last_branch(&[("a", ""), ("b", ""), ("x", "a"), ("x", "b"), ("c", "x")]), ["b", "x", "c"]);
}

#[test]
fn a_cycle_ends_the_branch() {
    assert_eq!(last_branch(&[("a", "c"), ("b", "a"), ("c", "b")]), ["a", "b", "c"]);
    assert_eq!(last_branch(&[("a", "a")]), ["a"]);
    assert_eq!(last_branch(&[("a", ""), ("b", "a"), ("a", "b")]), ["b", "a"]);
}

#[test]
fn a_parent_that_turns_up_late_is_announced() {
    let mut session = read(file(&[&prompt("b", "a"), &prompt("c", "b")]));
    let before = session.reshapes();
    session.extend(prompt("a", "").as_bytes()).unwrap();
    assert!(session.reshapes() > before);
}

#[test]
fn any_leaf_has_a_branch_and_a_path_from_its_ancestors() {
    let session = read(file(&[&prompt("a", ""), &prompt("b", "a"), &prompt("c", "a"), &prompt("d", "c")]));
    let [a, b, d] = ["a", "b", "d"].map(|id| session.get(&EntryId(id.to_owned())).unwrap());
    assert_eq!(
        session.leaves().map(|leaf| said(&session.branch(leaf))).collect::<Vec<_>>(),
        [vec!["a", "b"], vec!["a", "c", "d"]]
    );
    assert_eq!(said(&session.path_between(a, d).unwrap().into_iter().collect()), ["c", "d"]);
    assert!(session.path_between(b, d).is_none());
}

#[test]
fn only_entries_with_content_are_numbered_and_no_cut_or_edit_renumbers_them() {
    let branch = chain(&[
        wrapped(json!({"role": "system", "content": "You are Pi."})),
        wrapped(json!({"role": "user", "content": "one"})),
        json!({"type": "label", "targetId": "e2", "label": "start"}),
        json!({"type": "custom_message", "customType": "x", "content": "two"}),
        json!({"type": "context_edit", "targetId": "e2", "replacement": null}),
        json!({"type": "compaction", "summary": "so far", "firstKeptEntryId": "e3"}),
        json!({"type": "branch_summary", "summary": "three"}),
        json!({"type": "context_edit", "targetId": "elsewhere", "replacement": null}),
    ]);
    assert_eq!(said(&branch), ["one", "two", "three"]);
    let targets = [4, 5, 7].map(|slot| branch.slots()[slot].refers_to.map(Position::number));
    assert_eq!(targets, [Some(1), Some(2), None]);
}
