//! A file that is read while Pi writes it.

use pifold_generate::Recipe;
use pifold_session::Session;

use crate::support::{file, prompt, read, said};

#[test]
fn a_last_line_with_no_newline_is_an_entry_once_only() {
    let mut session = read(file(&[]) + &prompt("a", ""));
    assert_eq!(said(&session.last_branch()), ["a"]);
    session.extend(&b""[..]).unwrap();
    session.extend(format!("\n{}\n", prompt("b", "a")).as_bytes()).unwrap();
    assert_eq!(session.entries().iter().map(|entry| entry.line).collect::<Vec<_>>(), [2, 3]);
}

#[test]
fn half_a_line_waits_for_its_end() {
    let line = prompt("a", "") + "\n";
    let mut session = read(file(&[]) + &line[..20]);
    assert!(session.entries().is_empty() && session.warnings().is_empty());
    session.extend(&line.as_bytes()[20..]).unwrap();
    assert_eq!(said(&session.last_branch()), ["a"]);
}

#[test]
fn a_header_alone_is_an_empty_session() {
    assert!(read(file(&[])).last_branch().slots().is_empty());
}

#[test]
fn pieces_of_any_size_give_the_entries_of_one_pass() {
    let outline = |session: &Session| -> Vec<_> {
        session.entries().iter().map(|entry| (entry.line, entry.id.clone(), entry.content_hash())).collect()
    };
    // Long enough that one pass parses it on several threads.
    let text = Recipe::new(3).entries(250).text();
    let expected = outline(&read(&text));
    for (seed, longest) in [(1, 300), (2, 5000), (3, 400_000)] {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (header, mut rest) = text.as_bytes().split_at(text.find('\n').unwrap());
        let mut session = read(header);
        while !rest.is_empty() {
            let piece = rest.split_off(..rng.usize(1..=longest.min(rest.len()))).unwrap();
            session.extend(piece).unwrap();
        }
        assert_eq!(outline(&session), expected, "seed {seed}");
    }
}
