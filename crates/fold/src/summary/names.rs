//! `[Names]`: exact names, ranked by how likely the agent is to need them again.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use foldhash::{HashMap, HashSet};
use pifold_session::{Message, Position, Role, strings_in};

use super::page::Page;
use super::section::{Section, Step, View};
use crate::act::Effect;
use crate::text::names::{Kind, Name, scan};
use crate::text::secrets;

/// When the table grows to this, its colder half is dropped, so that a cut costs the same in any session.
const TABLE_LIMIT: usize = 1 << 14;
/// Heat falls to a half after this many entries, to a third after twice as many, and so on.
const HALF_LIFE: u64 = 40;
const LINE_WIDTH: usize = 400;

/// How much one mention adds to a name's heat.
mod heat {
    pub const CALLED: u32 = 4000;
    pub const ASKED: u32 = 4000;
    pub const SAID: u32 = 3000;
    pub const READ: u32 = 1500;
    pub const PRINTED: u32 = 1000;
}

#[derive(Debug)]
struct Record {
    kind: Kind,
    /// As of `last`.
    heat: u32,
    last: Position,
    /// For a file, the path that it was last given by.
    path: Option<Box<str>>,
}

impl Record {
    fn heat_at(&self, now: Position) -> u64 {
        u64::from(self.heat) * HALF_LIFE / (HALF_LIFE + (now.index() - self.last.index()) as u64)
    }

    /// The chance of being needed, for each character of room.
    fn worth(&self, key: &str, now: Position) -> u64 {
        let prior = match self.kind {
            Kind::File => 150,
            Kind::Identifier | Kind::Hash => 100,
            Kind::Url | Kind::ErrorCode | Kind::Version | Kind::Flag | Kind::Place => 50,
        };
        self.heat_at(now) * prior * 100 / (key.len() as u64 + 8)
    }
}

#[derive(Debug, Default)]
pub struct Names {
    table: HashMap<Box<str>, Record>,
}

impl Names {
    /// How likely `name` is to be needed, on a scale of its own.
    pub fn worth(&self, name: &Name, now: Position) -> u64 {
        self.table.get(name.key()).map_or(0, |record| record.worth(name.key(), now))
    }

    /// The last entry that had `name`.
    pub fn last_seen(&self, name: &Name) -> Option<Position> {
        self.table.get(name.key()).map(|record| record.last)
    }

    fn mention(&mut self, text: &str, heat: u32, now: Position) {
        scan(text, |name| {
            let key = name.key();
            let path = || (key.len() < name.text.len()).then(|| name.text.into());
            match self.table.get_mut(key) {
                Some(record) if record.last == now => {}
                Some(record) => {
                    record.heat = (record.heat_at(now) as u32).saturating_add(heat);
                    record.last = now;
                    if name.kind == Kind::File && record.path.as_deref() != Some(name.text) {
                        record.path = path().or(record.path.take());
                    }
                }
                None => {
                    self.table.insert(key.into(), Record { kind: name.kind, heat, last: now, path: path() });
                    if self.table.len() >= TABLE_LIMIT {
                        self.drop_colder_half(now);
                    }
                }
            }
        });
    }

    fn drop_colder_half(&mut self, now: Position) {
        let mut worths: Vec<u64> = self.table.iter().map(|(key, record)| record.worth(key, now)).collect();
        let median = *worths.select_nth_unstable(TABLE_LIMIT / 2).1;
        self.table.retain(|key, record| record.worth(key, now) > median);
    }
}

impl Section for Names {
    fn heading(&self) -> &'static str {
        "Names"
    }

    fn step(&mut self, step: &Step) {
        let effect = step.acts.first().map(|act| &act.effect);
        let heat = match (&step.message.role, effect) {
            (_, Some(Effect::Read { paths, .. }))
                if paths.iter().any(|path| secrets::is_credential_file(path)) =>
            {
                return;
            }
            (_, Some(Effect::Read { .. })) => heat::READ,
            (Role::User, _) => heat::ASKED,
            (Role::Assistant(_), _) => heat::SAID,
            _ => heat::PRINTED,
        };
        for call in step.message.calls() {
            strings_in(&call.arguments, &mut |text| self.mention(text, heat::CALLED, step.position));
        }
        step.message.texts().for_each(|text| self.mention(text, heat, step.position));
    }

    fn render(&self, view: &View, page: &mut Page) {
        let mut shown: HashSet<&str> = HashSet::default();
        let mut show = |text| scan(text, |name| _ = shown.insert(name.key()));
        show(view.shown);
        for message in view.cut.until(view.history.end()).filter_map(|at| view.history.sent(at)) {
            texts_of(message).into_iter().for_each(&mut show);
        }

        let now = view.history.end();
        let rank =
            |key: &str, record: &Record| record.worth(key, now) * if view.is_in_focus(key) { 16 } else { 1 };
        let mut ranked: BinaryHeap<_> = self
            .table
            .iter()
            .map(|(key, record)| (rank(key, record), record.last, Reverse(&**key)))
            .collect();

        let mut groups: BTreeMap<Position, Vec<&str>> = BTreeMap::new();
        let mut room = page.room();
        let mut masked = HashMap::default();
        while let Some((_, at, Reverse(key))) = ranked.pop() {
            let record = &self.table[key];
            let text = record.path.as_deref().filter(|path| path.len() <= key.len() + 24).unwrap_or(key);
            if shown.contains(key) || is_secret(view, at, key, &mut masked) {
                continue;
            }
            let pointer = if groups.contains_key(&at) { 0 } else { view.pointer(at).len() + 1 };
            let Some(left) = room.checked_sub(pointer + text.len() + 1) else { break };
            room = left;
            groups.entry(at).or_default().push(text);
        }

        let mut line = String::new();
        for (at, names) in groups {
            if line.len() > LINE_WIDTH {
                page.add(std::mem::take(&mut line).trim_end());
            }
            line += &format!("{} {} ", view.pointer(at), names.join(" "));
        }
        if !line.is_empty() {
            page.add(line.trim_end());
        }
    }
}

fn texts_of(message: &Message) -> Vec<&str> {
    let mut texts: Vec<&str> = message.texts().collect();
    message.calls().for_each(|call| strings_in(&call.arguments, &mut |text| texts.push(text)));
    texts
}

/// Whether `name` is part of a secret in the entry at `at`. `cache` keeps each entry's secrets.
fn is_secret<'a>(
    view: &View<'a>,
    at: Position,
    name: &str,
    cache: &mut HashMap<Position, Vec<&'a str>>,
) -> bool {
    let secrets = cache.entry(at).or_insert_with(|| {
        view.history.visible(at).into_iter().flat_map(texts_of).flat_map(secrets::find).collect()
    });
    secrets.iter().any(|secret| secret.contains(name) || name.contains(secret))
}
