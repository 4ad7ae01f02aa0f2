use pifold_generate::{Exchange, Transcript};
use pifold_search::{FileKey, Filter, MemoryIndex};
use serde_json::json;

use crate::{Corpus, documents, find_in};

#[test]
fn words_that_stand_together_come_first() {
    let filler = "lorem ipsum dolor sit amet ".repeat(8);
    let (together, apart) = (format!("socket timeout {filler}"), format!("socket {filler} timeout"));
    assert_eq!(
        Corpus::of_prompts(&[&together, &apart, "socket and more"]).find("socket timeout")[..2],
        [0, 1]
    );
}

#[test]
fn prose_comes_before_output_and_the_newer_before_the_older() {
    let mut transcript = Transcript::new(1);
    transcript.prompt("flaky webhook").prompt("flaky webhook").call(Exchange::bash("ls", "flaky webhook"));
    assert_eq!(Corpus::of(&transcript).find("webhook"), [1, 0, 3]);
}

#[test]
fn every_match_is_reached_once_however_the_index_is_split() {
    let prompts: Vec<String> = (0..2000).map(|n| format!("common {}", "word ".repeat(n % 17))).collect();
    let corpus = Corpus::of_prompts(&prompts.iter().map(String::as_str).collect::<Vec<_>>());
    let mut found = corpus.find("common word");

    let mut split = MemoryIndex::default();
    for chunk in corpus.entries.chunks(300).rev() {
        split.extend(documents(chunk, FileKey::default())).unwrap();
    }
    assert_eq!(find_in(split.snapshot(), &corpus.entries, "common word", &Filter::default()), found);
    found.sort();
    assert_eq!(found, Vec::from_iter(0..2000));
}

#[test]
fn a_phrase_is_found_behind_any_number_of_near_misses() {
    let mut prompts = vec!["beta alpha"; 1700];
    prompts.push("a longer text that has alpha beta somewhere in it");
    assert_eq!(Corpus::of_prompts(&prompts).find("\"alpha beta\""), [1700]);
}

#[test]
fn an_entry_in_two_files_is_one_hit_with_two_origins() {
    let mut corpus = Corpus::of_prompts(&["shared prompt"]);
    corpus.index.extend(documents(&corpus.entries, FileKey([7; 16]))).unwrap();
    assert_eq!(corpus.find("shared"), [0]);

    let (hash, snapshot) = (corpus.entries[0].content_hash(), corpus.index.snapshot());
    let files: Vec<_> = snapshot.origins(hash).unwrap().iter().map(|origin| origin.file).collect();
    assert_eq!(files, [FileKey::default(), FileKey([7; 16])]);
    assert_eq!(snapshot.starting_with(&hash.pointer().parse().unwrap()).unwrap().len(), 2);
}

#[test]
fn the_index_and_a_scan_apply_filters_alike() {
    let mut transcript = Transcript::new(1);
    transcript.prompt("zebra").call(Exchange::bash("echo zebra", "zebra")).call(Exchange::read("a", "zebra"));
    transcript.message(
        json!({"role": "bashExecution", "command": "zebra", "output": "", "excludeFromContext": true}),
    );
    let corpus = Corpus::of(&transcript);
    let secs = |place: usize| pifold_session::unix_secs(&corpus.entries[place].timestamp).unwrap();
    let all = Filter::default;
    for (filter, expected) in [
        (all(), vec![0, 1, 2, 4, 5]),
        (Filter { roles: vec!["user".into(), "shell".into()], ..all() }, vec![0, 5]),
        (Filter { tools: vec!["Bash".into()], ..all() }, vec![1, 2]),
        (Filter { since_secs: Some(secs(2)), before_secs: Some(secs(5)), ..all() }, vec![2, 4]),
        (Filter { only_sent: true, ..all() }, vec![0, 1, 2, 4]),
    ] {
        let mut found = corpus.find_with("zebra", &filter);
        found.sort();
        assert_eq!(found, expected, "{filter:?}");
        let is_admitted =
            |&at: &usize| filter.admits(&corpus.entries[at], corpus.entries[at].message().unwrap());
        assert_eq!([0, 1, 2, 4, 5].into_iter().filter(is_admitted).collect::<Vec<_>>(), expected);
    }
    assert!(corpus.find_with("zebra", &Filter { files: Some(Default::default()), ..all() }).is_empty());
}

#[test]
fn thinking_is_found_unless_only_what_is_sent_is_wanted() {
    let content = json!([{"type": "thinking", "thinking": "maybe zebra"}, {"type": "text", "text": "done"}]);
    let corpus = Corpus::of(Transcript::new(1).message(json!({"role": "assistant", "content": content})));
    let only_sent = Filter { only_sent: true, ..Filter::default() };
    assert_eq!(corpus.find("zebra done"), [0]);
    assert_eq!(corpus.find_with("done", &only_sent), [0]);
    assert!(corpus.find_with("zebra", &only_sent).is_empty());
}

#[test]
fn recall_and_summaries_are_not_hits() {
    let mut transcript = Transcript::new(1);
    transcript.prompt("zebra").call(Exchange::new("fold_recall", json!({"query": "zebra"}), "#1 zebra"));
    transcript.entry(json!({"type": "branch_summary", "summary": "zebra"}));
    transcript.entry(json!({"type": "compaction", "summary": "zebra"}));
    transcript.entry(json!({"type": "custom_message", "customType": "pifold-recall", "content": "zebra"}));
    assert_eq!(Corpus::of(&transcript).find("zebra"), [0]);
}

#[test]
fn a_whole_question_only_cites_what_it_quotes() {
    let corpus = Corpus::of_prompts(&["it said: parent not found", "the reply was posted as a new comment"]);
    let words = r#"which fallback posted the reply as a comment when posting failed with "parent not found""#;
    assert_eq!(corpus.find(words), [0]);
    assert_eq!(corpus.find(r#"which reply said "parent not found"?"#), [0]);
    assert_eq!(corpus.find(&format!("{words}?")).len(), 2);
}

#[test]
fn a_filler_word_counts_in_a_short_query_and_not_in_a_sentence() {
    let corpus = Corpus::of_prompts(&["make", "install"]);
    assert_eq!(corpus.find("make install").len(), 2);
    assert_eq!(corpus.find("how did we make the install script work behind company proxies"), [1]);
}
