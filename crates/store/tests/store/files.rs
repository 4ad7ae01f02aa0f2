//! Session files as they really come: each is given back byte for byte.

use std::fs;

use pifold_generate::{Recipe, fork, to_version_1};
use pifold_log::OBJECT_LIMIT_BYTES;
use pifold_session::Session;
use pifold_store::{Difference, Error, Finding, Staged, Stat, State, Store};

use crate::support::{Scratch, append, assert_holds, exported, faults, header, prompt};

#[test]
fn odd_lines_are_kept_exactly_and_read_as_in_the_file() {
    let (head, line) = (header("s"), prompt("hello"));
    let odd: [Vec<u8>; 9] = [
        format!("{head}{}", line.trim_end()).into(),
        format!("{head}{line}{{\"type\":\"mess").into(),
        format!("{head}{{\"type\":\"mess{line}{line}").into(),
        format!("\n{head}\n\nnot json\n\0\0\0{line}\0\0").into(),
        format!("{head}{line}{}{line}", header("other")).into(),
        format!("\u{feff}{head}{line}").replace('\n', "\r\n").into(),
        format!("{head}{}{{\"type\":\"never seen\"}}\n", prompt("\\ud83d")).into(),
        [head.as_bytes(), b"\xff\xfe\n", line.as_bytes()].concat(),
        head.trim_end().into(),
    ];
    let scratch = Scratch::new();
    let mut store = scratch.store();
    for (number, bytes) in odd.iter().enumerate() {
        let path = scratch.write(&format!("{number}.json"), bytes);
        store.take(&path).unwrap();
        let archive = scratch.archive();
        assert_holds(&archive, &path);
        let stored = archive.session(archive.present_at(&path).unwrap(), None).unwrap();
        let read = Session::read(&bytes[..]).unwrap();
        assert_eq!(format!("{:?}", stored.entries()), format!("{:?}", read.entries()));
        assert_eq!(stored.warnings(), read.warnings());
    }
    assert_eq!(faults(&scratch.archive()), []);
}

#[test]
fn a_file_that_grows_by_any_amounts_stays_one_generation() {
    let (scratch, mut rng) = (Scratch::new(), fastrand::Rng::with_seed(1));
    let text = Recipe::new(1).entries(20).text();
    let (head, mut rest) = text.as_bytes().split_at(text.find('\n').unwrap());
    let (mut store, path) = (scratch.store(), scratch.write("a.jsonl", head));
    while !rest.is_empty() {
        append(&path, rest.split_off(..rng.usize(1..2000).min(rest.len())).unwrap());
        store.take(&path).unwrap();
        assert_holds(&store, &path);
    }
    let file = store.present_at(&path).unwrap();
    assert_eq!((file.latest().number, file.latest().lines()), (1, text.lines().count() as u64));
    assert_eq!(faults(&store), []);
}

#[test]
fn of_a_grown_file_only_the_new_bytes_are_read() {
    let (scratch, text) = (Scratch::new(), Recipe::new(1).text());
    let (mut store, path) = (scratch.store(), scratch.write("a.jsonl", &text));
    store.take(&path).unwrap();
    let mut changed = (text.clone() + &prompt("more")).into_bytes();
    changed[text.len() / 2] ^= 1;
    scratch.write("a.jsonl", changed);
    store.take(&path).unwrap();

    assert!(exported(&store, store.present_at(&path).unwrap(), None) == (text + &prompt("more")).as_bytes());
    assert!(matches!(store.compare_sources()[..], [Finding::Source { difference: Difference::Changed, .. }]));
}

#[test]
fn a_rewritten_file_starts_a_generation_and_the_old_one_stays_readable() {
    let (scratch, new) = (Scratch::new(), Recipe::new(1).linear().text());
    let versions = [to_version_1(&new), new.clone(), new.replacen("user", "USER", 1), new[..5000].to_owned()];
    let mut store = scratch.store();
    for text in &versions {
        store.take(&scratch.write("a.jsonl", text)).unwrap();
    }
    let archive = scratch.archive();
    let file = archive.present_at(&scratch.path("a.jsonl")).unwrap();
    for (number, text) in (1..).zip(&versions) {
        assert!(exported(&archive, file, Some(number)) == text.as_bytes());
    }
    assert!(matches!(
        archive.export(file, Some(5), &mut Vec::new()),
        Err(Error::NoGeneration { last: 4, .. })
    ));
}

#[test]
fn a_file_that_an_editor_saved_unchanged_adds_nothing() {
    let (scratch, text) = (Scratch::new(), Recipe::new(1).entries(20).text());
    let (mut store, path) = (scratch.store(), scratch.write("a.jsonl", &text));
    store.take(&path).unwrap();
    let before = store.log_bytes();
    fs::rename(scratch.write("a.tmp", &text), &path).unwrap();
    store.take(&path).unwrap();
    assert_eq!(store.log_bytes(), before);
}

#[test]
fn a_fork_stores_little_more_than_its_hashes() {
    let (scratch, text) = (Scratch::new(), Recipe::new(1).linear().text());
    let mut store = scratch.store();
    store.take(&scratch.write("a.jsonl", &text)).unwrap();
    let before = store.log_bytes();
    store.take(&scratch.write("fork.jsonl", fork(&text))).unwrap();
    assert_holds(&store, &scratch.path("fork.jsonl"));
    assert!(store.log_bytes() - before < 40 * text.lines().count() as u64 + 2000);
}

#[test]
fn two_files_with_one_session_id_are_kept_apart() {
    let scratch = Scratch::new();
    let mut store = scratch.store();
    let paths = ["a", "b"].map(|name| scratch.write(name, header("same") + &prompt(name)));
    for path in &paths {
        store.take(path).unwrap();
    }
    paths.iter().for_each(|path| assert_holds(&store, path));
    assert!(matches!(store.find("same", "/same".as_ref()), Err(Error::Ambiguous { .. })));
}

#[test]
fn a_moved_file_is_followed() {
    let scratch = Scratch::new();
    let (mut store, old, new) = (scratch.store(), scratch.write("a", header("s")), scratch.path("b"));
    let Staged::Whole(id) = store.take(&old).unwrap() else { panic!("it is new") };
    fs::rename(&old, &new).unwrap();
    append(&new, prompt("later"));
    assert_eq!(store.take(&new).unwrap(), Staged::Whole(id));
    assert_holds(&scratch.archive(), &new);
    assert_eq!(scratch.archive().files().count(), 1);
}

#[test]
fn a_session_that_another_has_overwritten_is_kept_as_deleted() {
    let scratch = Scratch::new();
    let mut store = scratch.store();
    for id in ["first", "second"] {
        store.take(&scratch.write("a", header(id))).unwrap();
    }
    assert_holds(&store, &scratch.path("a"));
    let first = store.find("fir", "/fir".as_ref()).unwrap();
    assert_eq!((first.state(), exported(&store, first, None)), (State::Deleted, header("first").into()));
}

#[test]
fn what_is_no_session_is_refused_by_name_and_costs_nothing_stored() {
    let scratch = Scratch::new();
    let (mut store, path) = (scratch.store(), scratch.write("a", header("s")));
    store.take(&path).unwrap();
    let root = store.root();
    let bad = [
        (scratch.write("log.jsonl", "\n{\"type\":\"event\"}\n"), "line 2 should be a header"),
        (scratch.write("a", ""), "not a Pi session"),
        (scratch.path("store"), "is a folder"),
        (scratch.path("absent"), "No such file"),
    ];
    for (path, why) in bad {
        let message = store.take(&path).unwrap_err().to_string();
        assert!(message.starts_with(path.to_str().unwrap()) && message.contains(why), "{message}");
    }
    assert_eq!(store.root(), root);
}

#[test]
fn a_line_past_the_limit_is_kept_whole() {
    let scratch = Scratch::new();
    let path = scratch.write("a", header("s") + &prompt(&"x".repeat(OBJECT_LIMIT_BYTES)) + &prompt("after"));
    scratch.store().take(&path).unwrap();
    let archive = scratch.archive();
    assert_holds(&archive, &path);
    assert_eq!(archive.session(archive.present_at(&path).unwrap(), None).unwrap().entries().len(), 1);
}

#[test]
fn a_large_file_is_taken_a_frame_at_a_time() {
    let scratch = Scratch::new();
    let (mut store, path) = (scratch.store(), scratch.write("a", Recipe::new(1).entries(1500).text()));
    assert!(matches!(store.stage(&path, &|_| true).unwrap(), Staged::Part(_)));
    let stored = exported(&store, store.present_at(&path).unwrap(), None);
    assert!(stored.len() < 2 << 20 && fs::read(&path).unwrap().starts_with(&stored));
    store.take(&path).unwrap();
    assert_holds(&scratch.archive(), &path);
}

#[test]
fn the_catalog_spares_a_restart_from_reading_and_is_rebuilt_if_damaged() {
    let scratch = Scratch::new();
    let (mut store, path) = (scratch.store(), scratch.write("a", header("s") + &prompt("hello")));
    store.take(&path).unwrap();
    store.flush();
    let about = |store: &Store| store.about(store.present_at(&path).unwrap()).first_prompt;
    let is_current = |store: &Store| store.is_current(&path, Stat::from(&path.metadata().unwrap()));
    // sled lets go of its own lock only some time after a drop, so each start is on a copy.
    let copy = |name: &str| {
        let mut cp = std::process::Command::new("cp");
        assert!(cp.arg("-R").arg(scratch.path("store")).arg(scratch.path(name)).status().unwrap().success());
        scratch.path(name)
    };

    let restarted = Store::open(&copy("sound")).unwrap();
    assert_eq!((is_current(&restarted), about(&restarted)), (true, "hello".to_owned()));
    for part in ["conf", "db"] {
        let root = copy(part);
        fs::write(root.join("derived/catalog").join(part), "garbage".repeat(100)).unwrap();
        assert_eq!(about(&Store::open(&root).unwrap()), "hello");
    }
}

#[test]
fn there_is_one_writer_and_only_the_owner_can_read() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = Scratch::new();
    let mut store = scratch.store();
    store.take(&scratch.write("a", header("s"))).unwrap();
    assert!(matches!(Store::open(&scratch.path("store")), Err(Error::Busy)));
    for name in ["store", "store/log", "store/log/open.seg", "store/derived"] {
        assert_eq!(scratch.path(name).metadata().unwrap().permissions().mode() & 0o077, 0, "{name}");
    }
}
