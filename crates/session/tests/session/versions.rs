//! Format versions 1 to 3, and the rewrites that keep a conversation the same.

use pifold_generate::{Recipe, fork, to_version_1};
use pifold_session::{Position, Role};

use crate::support::{HEADER, hashes, read, said};

const VERSION_1: &str = r#"{"type":"session","id":"old","cwd":"/app"}
{"type":"message","message":{"role":"user","content":"one"}}
a line that does not parse, and so does not count
{"type":"model_change","modelId":"m"}
{"type":"message","message":{"role":"user","content":"two"}}
{"type":"message","message":{"role":"user","content":"three"}}
{"type":"compaction","summary":"so far","firstKeptEntryIndex":3}
"#;

#[test]
fn version_1_is_one_branch_in_the_order_of_the_file() {
    let session = read(VERSION_1);
    assert_eq!(session.header().unwrap().version, 1);
    assert_eq!(said(&session.last_branch()), ["one", "two", "three"]);
}

#[test]
fn a_version_1_cut_counts_parsed_lines_from_the_header() {
    let branch = read(VERSION_1).last_branch();
    assert_eq!(branch.slots().last().unwrap().refers_to, Some(Position::after(1)));
}

#[test]
fn a_fork_of_version_1_has_a_new_header_over_entries_with_no_ids() {
    let forked = format!("{HEADER}\n{}", VERSION_1.split_once('\n').unwrap().1);
    assert_eq!(hashes(&read(forked).last_branch()), hashes(&read(VERSION_1).last_branch()));
}

#[test]
fn a_version_2_hook_message_is_the_extension_message_that_it_migrates_to() {
    let old = r#"{"type":"session","version":2,"id":"s"}
{"type":"message","id":"a","message":{"role":"hookMessage","customType":"lint","content":"clean"}}"#;
    let branch = read(old).last_branch();
    assert_eq!(branch.leaf().unwrap().message().unwrap().role, Role::Extension("lint".to_owned()));
    assert_eq!(hashes(&branch), hashes(&read(old.replace("hookMessage", "custom")).last_branch()));
}

#[test]
fn a_fork_or_a_migration_changes_no_number_and_no_content_hash() {
    for seed in 0..4 {
        let original = Recipe::new(seed).entries(120).text();
        let expected = hashes(&read(&original).last_branch());
        assert!(expected.len() > 50);
        assert_eq!(hashes(&read(fork(&original)).last_branch()), expected, "seed {seed}");
        assert_eq!(hashes(&read(to_version_1(&original)).last_branch()), expected, "seed {seed}");
    }
}
