//! A session whose text stays in its file.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use pifold_generate::{Recipe, to_version_1};
use pifold_session::{Error, Outlined, Session};

use crate::support::{file, prompt, read};

fn written(name: &str, text: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("outlines-{name}.jsonl"));
    fs::write(&path, text).unwrap();
    path
}

fn outline(path: &Path) -> Result<(Session, Vec<Outlined>), Error> {
    let mut visited = Vec::new();
    let session = Session::outline(File::open(path).unwrap(), |batch| visited.extend(batch))?;
    Ok((session, visited))
}

#[track_caller]
fn assert_outlines_stand_for_the_whole(name: &str, text: &str) {
    let (whole, (session, visited)) = (read(text), outline(&written(name, text)).unwrap());
    assert_eq!((session.header(), session.warnings()), (whole.header(), whole.warnings()));
    assert_eq!((session.entries().len(), visited.len()), (whole.entries().len(), whole.entries().len()));
    for (Outlined { entry, message, .. }, expected) in visited.iter().zip(whole.entries()) {
        assert_eq!((entry.line, &entry.id, &entry.parent), (expected.line, &expected.id, &expected.parent));
        assert_eq!((entry.tokens(), entry.content_hash()), (expected.tokens(), expected.content_hash()));
        assert_eq!(message.as_ref(), expected.message());
        assert_eq!(entry.read_message().as_ref(), expected.message());
        assert!(entry.message().is_none_or(|outline| entry.is_outline() && outline.blocks.is_empty()));
    }

    let mut read_again = Vec::new();
    session.last_branch().read_outlines(|batch| read_again.extend(batch));
    let branch = whole.last_branch();
    let expected = branch.slots().iter().map(|slot| (slot.entry.line, slot.entry.message()));
    assert!(read_again.iter().map(|each| (each.entry.line, each.message.as_ref())).eq(expected));
    session.check_outlines().unwrap();
}

#[test]
fn outlines_stand_for_the_whole_across_batches_and_branches() {
    let text = Recipe::new(1).entries(1200).priced().text();
    assert!(text.len() > 2 << 20);
    assert_outlines_stand_for_the_whole("long", &text);
    assert_outlines_stand_for_the_whole("old", &to_version_1(&Recipe::new(2).entries(40).text()));
}

#[test]
fn each_message_is_found_again_among_torn_blank_and_long_lines() {
    let long =
        prompt("b", "a").replace(r#""content":"b""#, &format!(r#""content":"{}""#, "é".repeat(1 << 20)));
    let lines = [&prompt("a", ""), "", r#"{"type":"mess"#, &long, &format!("\0\0{}\r", prompt("c", "b"))];
    assert_outlines_stand_for_the_whole("damaged", &format!("\u{feff}{}{}", file(&lines), prompt("d", "c")));
}

#[test]
fn a_file_that_is_no_session_is_refused() {
    assert!(matches!(outline(&written("empty", "")), Err(Error::NoEntries)));
    assert!(matches!(
        outline(&written("headless", &(prompt("a", "") + "\n"))),
        Err(Error::NoHeader { line: 1 })
    ));
}

#[test]
fn a_file_that_is_deleted_meanwhile_is_still_read() {
    let path = written("deleted", &file(&[&prompt("a", "")]));
    let (session, _) = outline(&path).unwrap();
    fs::remove_file(path).unwrap();
    assert_eq!(session.entries()[0].read_message().unwrap().prose(), "a");
    session.check_outlines().unwrap();
}

#[test]
fn a_file_that_is_rewritten_meanwhile_is_reported() {
    let text = file(&[&prompt("a", "")]);
    for changed in [String::new(), format!("\n\n{text}"), text.replace("user", "tool")] {
        let (session, _) = outline(&written("rewritten", &text)).unwrap();
        written("rewritten", &changed);
        assert_eq!(session.entries()[0].read_message().unwrap().blocks, []);
        let error = session.check_outlines().unwrap_err().to_string();
        assert_eq!(error, "line 2 cannot be read again: the file has changed meanwhile; try again");
    }
}
