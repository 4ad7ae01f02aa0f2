use std::sync::Arc;

use pifold_search::meaning::{Meaning, fuse};
use pifold_search::{Document, Filter, MemoryIndex, Origin, Query};

use crate::{add, open, prompt};

/// The hits among `files`, whose prompts each have a cosine to the query, or NaN if they have no vector yet.
fn ranked<'a>(text: &str, files: &[&[(&'a str, f32)]]) -> Vec<&'a str> {
    let folder = tempfile::tempdir().unwrap();
    let (index, mut keywords) = (Arc::new(open(folder.path())), MemoryIndex::default());
    for (file, prompts) in (0..).zip(files) {
        add(&index, file, &Vec::from_iter(prompts.iter().copied().filter(|(_, cosine)| !cosine.is_nan())));
    }
    let entries: Vec<_> = files.concat().into_iter().map(|(text, _)| (text, prompt(text))).collect();
    let documents =
        entries.iter().flat_map(|(_, it)| Document::of(it, it.message().unwrap(), Origin::default()));
    keywords.extend(documents).unwrap();

    let (query, filter) = (Query::parse(text).unwrap(), Filter::default());
    let meaning = Meaning::new(index, text, &[1.0, 0.0]);
    let hits: Vec<_> =
        fuse(keywords.snapshot(), &query, &filter, Some(&meaning)).unwrap().flatten().collect();
    assert!(hits.is_sorted_by(|one, other| one.score >= other.score));
    hits.iter()
        .map(|hit| entries.iter().find(|(_, entry)| entry.content_hash() == hit.hash).unwrap().0)
        .collect()
}

fn many(text: &str, count: usize) -> Vec<String> {
    (0..count).map(|number| format!("{text} {number}")).collect()
}

fn each(texts: &[String], cosine: f32) -> Vec<(&str, f32)> {
    texts.iter().map(|text| (text.as_str(), cosine)).collect()
}

#[test]
fn every_word_beats_a_likeness_and_a_likeness_beats_a_stray_word() {
    let files: [&[_]; 4] = [
        &[("a red herring", 0.1)],
        &[("crimson vulpine", 0.6)],
        &[("quick red fox", 0.3)],
        &[("other", 0.1)],
    ];
    assert_eq!(ranked("quick red fox", &files), ["quick red fox", "crimson vulpine", "a red herring"]);
}

#[test]
fn the_first_hit_of_each_half_is_among_the_first_five() {
    let (alike, worded) = (many("something alike", 20), many("quick red fox", 20));
    assert_eq!(
        ranked("red fox", &[&each(&alike, 1.0), &[("a fox which is not red", 0.0)]])[4],
        "a fox which is not red"
    );
    assert_eq!(ranked("quick red fox", &[&each(&worded, 0.3), &[("vulpine", 0.4)]])[4], "vulpine");
}

#[test]
fn no_keyword_hit_is_lost_or_repeated_whether_it_has_a_vector_or_not() {
    let worded = many("a fox", 260);
    let mut hits = ranked("fox", &[&each(&worded[..130], 0.1), &each(&worded[130..], f32::NAN)]);
    assert_eq!(hits.len(), 260);
    hits.sort();
    hits.dedup();
    assert_eq!(hits.len(), 260);
}

#[test]
fn a_turn_gains_from_the_one_that_it_answers() {
    let others = many("other", 6);
    let files: [&[_]; 3] =
        [&[("shall I drop it?", 0.7), ("yes, do", 0.3)], &[("yes, go", 0.32)], &each(&others, 0.1)];
    assert_eq!(ranked("removing the retry", &files), ["shall I drop it?", "yes, do", "yes, go"]);
}

#[test]
fn a_quoted_phrase_is_required_and_meaning_orders_those_that_have_it() {
    let files: [&[_]; 3] = [&[("red fox one", 0.4)], &[("red fox two", 0.8)], &[("vulpine", 0.9)]];
    assert_eq!(ranked("\"red fox\"", &files), ["red fox two", "red fox one"]);
}

/// Past 20,000 entries, the search starts from the nearest vectors instead of from the scope.
#[test]
fn a_wide_scope_finds_the_same() {
    let others = many("other", 20_001);
    let files: [&[_]; 3] = [&each(&others, 0.0), &[("nearer", 0.7)], &[("near", 0.5)]];
    assert_eq!(ranked("quick red fox", &files), ["nearer", "near"]);
}
