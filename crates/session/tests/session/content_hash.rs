//! The content hash, against `store-format/content-hash.md` and its vectors.

use pifold_session::{HashPrefix, Position};

use crate::support::{file, message, prompt, read};

const ENTRIES: &str = include_str!("../../../../store-format/content-hash/entries.jsonl");
const HASHES: &str = include_str!("../../../../store-format/content-hash/hashes.txt");

#[test]
fn every_kind_of_entry_has_its_golden_hash() {
    let session = read(ENTRIES);
    let lines = session.entries().iter().map(|entry| format!("{} {}\n", entry.content_hash(), entry.id));
    assert_eq!(lines.collect::<String>(), HASHES);
}

#[test]
fn the_way_that_json_is_spelled_does_not_count() {
    let hash = |arguments: &str| {
        let reply =
            format!(r#"{{"role":"assistant","content":[{{"type":"toolCall","arguments":{arguments}}}]}}"#);
        assert_eq!(message(&reply).calls().count(), 1);
        read(file(&[&format!(r#"{{"type":"message","id":"a","message":{reply}}}"#)])).entries()[0]
            .content_hash()
    };
    let plain = hash(r#"{"a":100,"b":0,"c":"é"}"#);
    assert_eq!(hash(r#"{ "c": "\u00e9", "b": -0.0, "a": 1e2 }"#), plain);
    assert_ne!(hash(r#"{"a":"100","b":0,"c":"é"}"#), plain);
}

#[test]
fn a_pointer_is_read_as_people_write_it() {
    let hash = read(file(&[&prompt("a", "")])).entries()[0].content_hash();
    let pointer = hash.pointer();
    for written in
        [pointer.clone(), pointer[1..].to_uppercase(), format!(" {} ", &pointer[..7]), hash.to_string()]
    {
        assert!(written.parse::<HashPrefix>().unwrap().matches(hash), "{written}");
    }
    assert!(["@abc", "@12345g", ""].iter().all(|text| text.parse::<HashPrefix>().is_err()));
    assert_eq!(["12", " #12"].map(|text| text.parse::<Position>().unwrap().number()), [12, 12]);
    assert!("#0".parse::<Position>().is_err());
}
