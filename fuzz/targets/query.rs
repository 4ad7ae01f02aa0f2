//! The query parser: the first line is a query, which is never a syntax error, and the rest is text to search.
#![no_main]

use libfuzzer_sys::fuzz_target;
use pifold_search::{Pattern, Query};

fuzz_target!(|input: &[u8]| {
    let input = String::from_utf8_lossy(input);
    let (words, text) = input.split_once('\n').unwrap_or((&input, &input));
    let words: String = words.chars().take(200).collect();
    let chars = input.len() % 120 + 1;

    let by_words = Query::parse(&words).expect("only its length can be wrong").snippet(text, chars);
    // A pattern is slow to compile, so only some inputs are tried as one.
    let by_pattern =
        words.strip_prefix('/').and_then(|source| Pattern::parse(source).ok()?.snippet(text, chars));
    for snippet in by_words.iter().chain(&by_pattern) {
        assert!(snippet.marks.iter().all(|mark| snippet.text.get(mark.clone()).is_some()));
        assert!(snippet.marks.array_windows().all(|[one, next]| one.end <= next.start));
    }
});
