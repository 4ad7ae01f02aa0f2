//! What an agent must have before it to the letter: names, and the lines that an edit quotes.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use pifold_fold::text::names::{Kind, scan};
use pifold_session::{Message, Role, strings_in};

/// A shorter line, such as `} else {`, stands in any file.
const SHORTEST_LINE_BYTES: usize = 12;

/// A name or a line, by its hash.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fact {
    Name(u64),
    Line(u64),
}

/// Adds the files' names without their folders, the `camelCase` and `snake_case` words, and the hashes in `text`.
pub fn add_names(text: &str, facts: &mut Vec<Fact>) {
    scan(text, |name| {
        if matches!(name.kind, Kind::File | Kind::Identifier | Kind::Hash) {
            facts.push(Fact::Name(hash(name.key())));
        }
    });
}

/// Adds the lines of `text`, whatever their indent.
pub fn add_lines(text: &str, facts: &mut Vec<Fact>) {
    let lines = text.lines().map(str::trim).filter(|line| line.len() >= SHORTEST_LINE_BYTES);
    facts.extend(lines.map(|line| Fact::Line(hash(line))));
}

pub fn in_text(text: &str) -> Vec<Fact> {
    let mut facts = Vec::new();
    add_names(text, &mut facts);
    add_lines(text, &mut facts);
    facts
}

/// Thinking is left out, since a provider may drop it.
pub fn in_message(message: &Message) -> Vec<Fact> {
    let mut facts = Vec::new();
    let mut add = |text: &str| {
        add_names(text, &mut facts);
        add_lines(text, &mut facts);
    };
    message.texts().for_each(&mut add);
    for call in message.calls() {
        strings_in(&call.arguments, &mut add);
    }
    if let Role::Shell(shell) = &message.role {
        add(&shell.command);
    }
    facts
}

fn hash(text: &str) -> u64 {
    FixedState::default().hash_one(text)
}
