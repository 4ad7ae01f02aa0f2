//! Lines that are torn, foreign or oddly encoded.

use std::io::Read;

use pifold_generate::Recipe;
use pifold_session::{Error, Flaw, LINE_LIMIT_BYTES, Session, Warning};

use crate::support::{HEADER, file, hashes, message, prompt, read, said};

#[test]
fn a_torn_line_with_the_next_entry_on_its_stump_is_skipped_and_named() {
    let torn = format!("{}{}", &prompt("b", "a")[..30], prompt("c", "a"));
    let session = read(file(&[&prompt("a", ""), &torn, &prompt("d", "a")]));
    assert_eq!(said(&session.last_branch()), ["a", "d"]);
    assert_eq!(session.warnings(), [Warning { line: 3, flaw: Flaw::InvalidJson }]);
    assert_eq!(session.warnings()[0].to_string(), "line 3 is not valid JSON, and is skipped");
}

#[test]
fn every_good_line_is_read_whatever_lies_between() {
    let after_nuls = format!("\0\0\0{}", prompt("b", "a"));
    let second_header = HEADER.replace("s1", "s2");
    let lines =
        [&prompt("a", ""), "", "  ", "{oops", "\0\0", &after_nuls, "[1]", &second_header, &prompt("c", "b")];
    let session = read(file(&lines));
    assert_eq!(said(&session.last_branch()), ["a", "b", "c"]);
    assert_eq!(session.header().unwrap().id.0, "s1");
    assert_eq!(session.entries().iter().map(|entry| entry.line).collect::<Vec<_>>(), [2, 7, 10]);
    let expected =
        [Warning { line: 5, flaw: Flaw::InvalidJson }, Warning { line: 8, flaw: Flaw::NotAnEntry }];
    assert_eq!(session.warnings(), expected);
}

#[test]
fn what_an_editor_does_on_saving_changes_nothing() {
    let clean = Recipe::new(1).entries(20).text();
    let expected = hashes(&read(&clean).last_branch());
    for saved in [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        format!("\n\n{clean}\n\n"),
        clean.replace('\n', " \t\n"),
        clean.trim_end().to_owned(),
        clean.replace('✓', "\\u2713").replace('/', "\\/"),
    ] {
        let session = read(saved);
        assert_eq!((hashes(&session.last_branch()), session.warnings()), (expected.clone(), &[][..]));
    }
}

#[test]
fn half_a_surrogate_pair_becomes_a_replacement_character() {
    for (escaped, expected) in [
        (r"cut \ud83d", "cut \u{fffd}"),
        (r"\ude00 cut", "\u{fffd} cut"),
        (r"\ud83d\ud83d\ude00", "\u{fffd}😀"),
        (r"\\ud83d\ude00", "\\ud83d\u{fffd}"),
        (r"\uD83D\uDE00", "😀"),
    ] {
        assert_eq!(message(&format!(r#"{{"role":"user","content":"{escaped}"}}"#)).prose(), expected);
    }
}

#[test]
fn a_byte_that_is_not_utf_8_becomes_a_replacement_character() {
    let line = b"{\"type\":\"message\",\"id\":\"a\",\"message\":{\"role\":\"user\",\"content\":\"caf\xe9\"}}";
    assert_eq!(said(&read([file(&[]).as_bytes(), line].concat()).last_branch()), ["caf\u{fffd}"]);
}

#[test]
fn json_that_only_javascript_accepts_is_read() {
    assert_eq!(message(r#"{"role":"user","content":"first","content":"last"}"#).prose(), "last");
    let deep = format!("{}{}", "[".repeat(5000), "]".repeat(5000));
    let arguments = format!(r#"{{"path":"a.ts","size":1e999,"tree":{deep}}}"#);
    let reply = message(&format!(
        r#"{{"role":"assistant","content":[{{"type":"toolCall","arguments":{arguments}}}]}}"#
    ));
    let arguments = &reply.calls().next().unwrap().arguments;
    assert_eq!([&arguments["path"], &arguments["size"], &arguments["tree"]], ["a.ts", "1e999", &deep]);
}

#[test]
fn a_line_past_the_limit_is_skipped_and_named() {
    let (start, end) = (file(&[&prompt("a", "")]), format!("\n{}\n", prompt("b", "a")));
    let endless = std::io::repeat(b'x').take(LINE_LIMIT_BYTES as u64 + 1);
    let session = Session::read(start.as_bytes().chain(endless).chain(end.as_bytes())).unwrap();
    assert_eq!(said(&session.last_branch()), ["a", "b"]);
    assert_eq!(session.warnings(), [Warning { line: 3, flaw: Flaw::TooLong }]);
}

#[test]
fn a_file_of_another_kind_is_refused_with_the_reason() {
    let refusal = |bytes: &[u8]| Session::read(bytes).unwrap_err();
    assert!(matches!(refusal(b""), Error::NoEntries));
    assert!(matches!(refusal(b"name,age\nAda,36\n"), Error::NoEntries));
    assert!(matches!(refusal(b"\n{\"level\":\"info\"}\n"), Error::NoHeader { line: 2 }));
    assert!(matches!(refusal(prompt("a", "").as_bytes()), Error::NoHeader { line: 1 }));
    let utf_16: Vec<u8> = format!("\u{feff}{HEADER}\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(refusal(&utf_16).to_string().contains("UTF-8"));
}

#[test]
fn damage_to_one_line_costs_no_other() {
    let clean = Recipe::new(2).entries(12).text();
    let lines: Vec<&[u8]> = clean.lines().map(str::as_bytes).collect();
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..300 {
        let victim = rng.usize(1..lines.len());
        let mut damaged = lines[victim].to_vec();
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..damaged.len());
            match rng.u8(..3) {
                0 => damaged.truncate(at + 1),
                _ => damaged[at] = rng.choice(*b"\"\\{}[],:u0\0\xff").unwrap(),
            }
        }
        let session = read([&lines[..victim], &[&damaged[..]], &lines[victim + 1..]].concat().join(&b'\n'));
        let others = session.entries().iter().filter(|entry| entry.line != victim as u64 + 1);
        assert_eq!(others.count(), lines.len() - 2, "round {round}");
    }
}
