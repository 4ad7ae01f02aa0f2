//! The vector index and the ranking, with vectors that the tests choose.

mod disk;
mod passages;
mod ranking;

use std::path::Path;

use pifold_search::FileKey;
use pifold_search::meaning::{Batch, Cursor, Index, Model, Tier};
use pifold_session::{Block, Body, Entry, EntryId, Message, Role};

fn message(role: Role, text: &str) -> Message {
    Message { role, blocks: vec![Block::Text(text.to_owned())] }
}

fn prompt(text: &str) -> Entry {
    Entry::new(EntryId(String::new()), String::new(), Body::Message(message(Role::User, text)))
}

fn model(fingerprint: &str) -> Model {
    Model { name: "toy".to_owned(), fingerprint: fingerprint.to_owned(), dimensions: 2, baseline: 0.0 }
}

fn open(folder: &Path) -> Index {
    Index::open_for(folder, model("one")).unwrap()
}

/// The next lines of `file`, as a batch.
fn batch(index: &Index, file: u8, texts: &[&str]) -> Batch {
    let after = index.cursor(FileKey([file; 16]), Tier::Dialogue);
    let mut batch = Batch::new(FileKey([file; 16]), Tier::Dialogue, after);
    for entry in texts.iter().map(|text| prompt(text)) {
        batch.push(entry.content_hash(), Tier::Dialogue.passages(entry.message().unwrap()));
    }
    batch.end_at(Cursor { lines: after.lines + texts.len() as u64, ..after });
    batch
}

/// Adds prompts, each with its cosine to every query. Gives the texts that had no vector before.
fn add(index: &Index, file: u8, prompts: &[(&str, f32)]) -> Vec<String> {
    let batch = batch(index, file, &Vec::from_iter(prompts.iter().map(|(text, _)| *text)));
    let embed = |text| {
        let cosine = prompts.iter().find(|(other, _)| *other == text).unwrap().1;
        (text, vec![cosine, (1.0 - cosine * cosine).sqrt()])
    };
    let lacking = index.lacking(&batch);
    index.add(&batch, &Vec::from_iter(lacking.iter().copied().map(embed))).unwrap();
    lacking.into_iter().map(str::to_owned).collect()
}
