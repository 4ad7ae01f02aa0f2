use std::fs;
use std::ops::ControlFlow;

use pifold_generate::{Exchange, Transcript};
use pifold_index::{Error, Find, Located, Urgency, check_keywords};
use pifold_search::{DiskIndex, FileKey};
use serde_json::json;

use crate::{Home, session};

#[test]
fn an_empty_store_is_searched_without_a_file_being_written() {
    let home = Home::new();
    assert!(home.index.keywords.next_file().unwrap().is_none());
    assert!(home.lines_with("zebra").is_empty() && home.index.keywords.status().complete);
    assert_eq!(home.config.store.read_dir().unwrap().count(), 0);
}

#[test]
fn a_long_file_is_read_in_chunks_and_a_restart_goes_on_where_they_stopped() {
    let mut home = Home::new();
    let filler = "filler ".repeat(100_000);
    let file = home.store(
        "a.jsonl",
        &session(1, &["zebra 1", &filler, &filler, "zebra 2", &filler, &filler, "zebra 3"]),
    );
    home.index.keywords.index_chunk(file).unwrap();
    home.index.keywords.commit().unwrap();
    assert!(!home.index.keywords.published().unwrap().has_read_through(file));
    assert_eq!(check_keywords(&home.config.store), [""; 0]);

    home.reopen();
    assert_eq!(home.catch_up(), 2);
    assert_eq!(home.lines_with("zebra"), [2, 5, 8]);
    assert!(home.index.keywords.status().complete);
    assert_eq!(check_keywords(&home.config.store), [""; 0]);
}

#[test]
fn a_file_that_grows_by_any_bytes_has_each_entry_once() {
    let home = Home::new();
    let text = session(1, &["zebra one", "zebra two"]);
    let second = text.rfind("{\"type\":\"message\"").unwrap();
    for (length, lines) in
        [(second - 1, &[2][..]), (second + 20, &[2]), (text.len() - 1, &[2, 3]), (text.len(), &[2, 3])]
    {
        let file = home.store("a.jsonl", &text[..length]);
        assert!(!home.index.keywords.status().complete);
        home.catch_up();
        assert_eq!(home.lines_with("zebra"), lines);
        assert!(home.index.keywords.published().unwrap().skipped_lines(file).is_empty());
        assert_eq!(check_keywords(&home.config.store), [""; 0]);
    }
}

#[test]
fn what_a_rewrite_took_out_is_still_found_and_marked() {
    let home = Home::new();
    home.store("a.jsonl", &session(1, &["zebra"]));
    home.catch_up();
    let file = home.store("a.jsonl", &(session(1, &["okapi"]) + "no entry\n"));
    home.catch_up();
    assert_eq!((home.places_of("zebra"), home.places_of("okapi")), (vec![(2, Some(1))], vec![(2, None)]));
    assert_eq!(home.index.keywords.published().unwrap().skipped_lines(file), [3]);
}

#[test]
fn after_an_older_copy_replaces_a_file_each_entry_is_found_once_in_its_last_generation() {
    let mut home = Home::new();
    let copy = |count: usize| session(1, &["zebra one", "zebra two", "zebra three"][..count]);
    let expect = |home: &Home, generations: [Option<u32>; 3]| {
        home.catch_up();
        assert_eq!(home.places_of("zebra"), Vec::from_iter((2..).zip(generations)));
        assert_eq!(check_keywords(&home.config.store), [""; 0]);
    };
    home.store("a.jsonl", &copy(3));
    expect(&home, [None; 3]);
    home.store("a.jsonl", &copy(2));
    expect(&home, [None, None, Some(1)]);
    home.store("a.jsonl", &copy(1));
    expect(&home, [None, Some(2), Some(1)]);

    for file in fs::read_dir(home.config.store.join("derived/keywords")).unwrap() {
        let path = file.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "term") {
            fs::remove_file(path).unwrap();
        }
    }
    home.index.keywords.rebuild_if_unsound(&home.config.store);
    assert_eq!(home.index.keywords.status().sessions, 0);
    home.catch_up();
    home.reopen();
    expect(&home, [None, Some(2), Some(1)]);
    let hit = &home.run(Find { query: "three".to_owned(), ..Find::default() }).hits[0];
    assert_eq!(Located::of(&home.index, &hit.pointer.parse().unwrap()).unwrap().generation, Some(1));

    home.store("fork.jsonl", &copy(2));
    expect(&home, [None, None, Some(1)]);
    home.store("a.jsonl", &copy(3));
    expect(&home, [None; 3]);
}

#[test]
fn a_fresh_file_goes_before_those_of_a_scan() {
    let home = Home::new();
    let [bulk, fresh] = [1, 2].map(|seed| home.store(&format!("{seed}.jsonl"), &session(seed, &["zebra"])));
    home.index.keywords.enqueue(bulk, Urgency::Bulk);
    home.index.keywords.enqueue(fresh, Urgency::Fresh);
    assert_eq!(home.index.keywords.next_file().unwrap(), Some((fresh, Urgency::Fresh)));
}

#[test]
fn a_search_says_why_it_is_partial() {
    let home = Home::new();
    let file = home.store("a.jsonl", &session(1, &["zebra"]));
    home.index.keywords.set_failure(Some("the disk is full".to_owned()));
    let findings = home.run(Find { query: "zebra".to_owned(), ..Find::default() });
    assert_eq!(findings.notes, ["This answer is partial: 0% is indexed, and the disk is full."]);

    let mut ticks = 0;
    let on_tick = |_| {
        ticks += home.catch_up();
        Ok::<(), Error>(())
    };
    home.index.keywords.await_files(&[file], on_tick).unwrap();
    assert_eq!((ticks, home.lines_with("zebra")), (1, vec![2]));
}

#[test]
fn an_entry_is_found_by_its_pointer_once_only_the_log_has_it() {
    let home = Home::new();
    home.store("a.jsonl", &session(1, &["zebra"]));
    home.catch_up();
    fs::remove_file(home.path("a.jsonl")).unwrap();
    let hit = &home.run(Find { query: "zebra".to_owned(), ..Find::default() }).hits[0];
    let located = Located::of(&home.index, &hit.pointer.parse().unwrap()).unwrap();
    assert!(located.line == 2 && located.text.contains("zebra"));
}

#[test]
fn a_forgotten_file_leaves_the_index_even_if_a_crash_came_before_the_purge() {
    let mut home = Home::new();
    let [first, second, kept] =
        [1, 2, 3].map(|seed| home.store(&format!("{seed}.jsonl"), &session(seed, &["zebra"])));
    let files = |home: &Home| home.index.keywords.published().unwrap().snapshot.files().unwrap();
    home.catch_up();
    home.forget(first);
    home.index.purge().unwrap();
    assert_eq!(files(&home), [second, kept].into());

    home.forget(second);
    home.reopen();
    assert_eq!(files(&home), [kept].into());
}

#[test]
fn a_damaged_index_is_named_and_made_anew() {
    let mut home = Home::new();
    home.store("a.jsonl", &session(1, &["zebra"]));
    home.catch_up();
    home.reopen();
    fs::write(home.config.store.join("derived/keywords/meta.json"), "{").unwrap();
    assert_eq!(check_keywords(&home.config.store), ["derived/keywords is damaged"]);
    assert_eq!((home.catch_up(), home.lines_with("zebra")), (1, vec![2]));
}

#[test]
fn an_index_of_another_release_is_no_damage_and_is_made_anew() {
    let home = Home::new();
    let file = home.store("a.jsonl", &session(1, &["zebra"]));
    let mut earlier = DiskIndex::create(&home.config.store.join("derived/keywords")).unwrap();
    earlier.set_progress(file, &1u32.to_le_bytes(), Vec::new()).unwrap();
    earlier.commit().unwrap();
    earlier.settle().unwrap();
    assert_eq!(check_keywords(&home.config.store), [""; 0]);
    assert_eq!((home.catch_up(), home.lines_with("zebra")), (1, vec![2]));
}

/// The lines of `file` that other sessions' agents may not see.
fn withheld_lines(home: &Home, file: FileKey) -> Vec<u64> {
    let (published, mut lines) = (home.index.keywords.published().unwrap(), Vec::new());
    let _ = home.index.sessions.scan(file, |entry| {
        if !published.may_share(file, &entry) {
            lines.push(entry.line);
        }
        ControlFlow::Continue(())
    });
    lines
}

#[test]
fn what_may_show_a_credential_file_and_what_another_party_hid_is_withheld() {
    let home = Home::new();
    let mut transcript = Transcript::new(1);
    let hidden = transcript.prompt("line 2").leaf.clone();
    transcript
        .call(Exchange::read(".env", "line 4"))
        .call(Exchange::new("grep", json!({ "pattern": "KEY", "path": ".env" }), "line 6"))
        .call(Exchange::bash("ls", "line 8"))
        .call(Exchange::write("notes.md", "copy .env first"))
        .entry(json!({ "type": "context_edit", "targetId": hidden, "replacement": null }));
    let file = home.store("a.jsonl", transcript.text());
    home.catch_up();
    assert_eq!(withheld_lines(&home, file), [2, 4, 5, 6]);
}

#[test]
fn an_unfinished_word_finds_what_it_may_become() {
    let home = Home::new();
    home.store(
        "a.jsonl",
        &session(1, &["The migration failed.", "Call loadInvoice again.", "A stormy day."]),
    );
    home.catch_up();
    let lines = |query: &str| {
        let hits = home.run(Find { query: query.to_owned(), is_unfinished: true, ..Find::default() }).hits;
        Vec::from_iter(hits.iter().map(|hit| hit.line))
    };
    for (word, line) in [("migration", 2), ("loadInvoice", 3)] {
        for typed in 2..=word.len() {
            assert_eq!(lines(&word[..typed]), [line], "{}", &word[..typed]);
        }
    }
    assert!(lines("migr ").is_empty() && lines("migratzzz").is_empty());
}
