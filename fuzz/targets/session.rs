//! The session reader: any bytes give the same entries, whether they come whole or in pieces.
#![no_main]

use libfuzzer_sys::fuzz_target;
use pifold_session::{Reader, Session};

fuzz_target!(|file: &[u8]| {
    let Ok(session) = Session::read(file) else { return };
    for leaf in session.leaves().take(8) {
        assert!(session.branch(leaf).slots().len() <= session.entries().len());
    }

    let (mut reader, mut entries) = (Reader::default(), Vec::new());
    for piece in file.chunks(1 + file.len() % 97) {
        entries.extend(reader.feed(piece).expect("the whole file was read"));
    }
    entries.extend(reader.pause().expect("the whole file was read"));
    let whole = session.entries().iter().map(|entry| (entry.line, entry.content_hash(), entry.tokens()));
    assert!(whole.eq(entries.iter().map(|entry| (entry.line, entry.content_hash(), entry.tokens()))));
});
