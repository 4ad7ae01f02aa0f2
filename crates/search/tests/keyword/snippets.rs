use pifold_generate::{Exchange, Transcript};
use pifold_search::{Pattern, Query, Snippet, said};

use crate::entries;

/// The snippet with its marks in brackets.
fn drawn(snippet: Option<Snippet>) -> String {
    let Snippet { mut text, marks } = snippet.unwrap();
    for mark in marks.into_iter().rev() {
        text.insert(mark.end, ']');
        text.insert(mark.start, '[');
    }
    text
}

fn snippet(query: &str, text: &str) -> String {
    drawn(Query::parse(query).unwrap().snippet(text, 40))
}

#[test]
fn a_snippet_shows_where_the_words_come_together() {
    let filler = "lorem ipsum ".repeat(30);
    let text = format!("token {filler}\nwe  rotated\tthe token here {filler} rotate");
    assert_eq!(snippet("rotate the token", &text), "…we [rotated] the [token] here lorem ipsum lorem…");
}

#[test]
fn a_word_that_stands_far_off_is_shown_too() {
    let text = format!("it expired {}a nonce", "lorem ipsum ".repeat(30));
    assert_eq!(snippet("expired nonce", &text), "it [expired] lorem ipsum lorem ipsum …a [nonce]");
}

#[test]
fn an_edit_reads_from_its_path_to_its_new_text() {
    let entries = entries(Transcript::new(1).call(Exchange::edit("main.rs", "x = 3", "x = 5")));
    assert_eq!(said(entries[0].message().unwrap()), "edit\nmain.rs\nx = 3\n→\nx = 5");
}

#[test]
fn names_and_runs_of_characters_are_marked() {
    assert_eq!(snippet("token", "call rotateToken()"), "call [rotateToken]()");
    assert_eq!(snippet("连接池", "修复连接池的问题"), "修复[连接池]的问题");
}

#[test]
fn no_control_character_reaches_a_snippet() {
    let text = "\x1b[31merror\x1b[0m\x07 \x1b]0;title\u{9c}\u{202e}x\r\n";
    assert_eq!(snippet("error", text), "[error] ]0;title x");
}

#[test]
fn a_pattern_marks_its_matches_and_says_why_it_is_wrong() {
    let pattern = Pattern::parse(r"^err\w+ \d+$").unwrap();
    assert_eq!(drawn(pattern.snippet("ok\r\nERROR 42\r\nok", 40)), "…[ERROR] [42] ok");
    assert_eq!(pattern.snippet("fine", 40), None);
    assert_eq!(Pattern::parse("a(").unwrap_err().to_string(), "not a regular expression: unclosed group");
}
