//! The files and names that a cut took out of the context, and those that its summary gained.

use std::collections::{BTreeMap, HashSet};

use pifold_fold::History;
use pifold_fold::text::names::{Kind, scan};
use pifold_fold::text::secrets;
use pifold_session::{Position, Role, strings_in};
use serde_json::{Value, json};

use super::entries::touches_credentials;
use super::text::text;
use crate::Cut;

/// Each name, and whether it is a file's. A file goes by its name without folders.
type Names<'a> = BTreeMap<&'a str, bool>;

/// For `cut`, whose summary `new` replaced the summary `old` and the entries from `start` on.
pub fn names(history: &History, start: Position, cut: &Cut, old: &str, new: &str) -> Value {
    let tail = cut.kept_from.until(Position::after(cut.after));
    let tail: Vec<String> = tail.filter_map(|at| history.visible(at)).map(text).collect();
    let (old, new) = (names_in(old), names_in(new));
    let mut kept: HashSet<&str> = new.keys().copied().collect();
    for text in &tail {
        scan(text, |name| _ = kept.insert(name.key()));
    }

    // A name is listed once, with the first entry that has it.
    let mut listed = HashSet::new();
    let mut by_entry = Vec::new();
    for at in start.until(cut.kept_from) {
        let Some(said) = said(history, at) else { continue };
        let mut names = Vec::new();
        for name in names_in(&said).into_keys() {
            if !kept.contains(name) && !old.contains_key(name) && listed.insert(name.to_owned()) {
                names.push(name);
            }
        }
        if !names.is_empty() {
            by_entry.push(json!([at, names]));
        }
    }
    json!({
        "fromSummary": by_kind(&old, |name| !kept.contains(name)),
        "fromEntries": by_entry,
        "gained": by_kind(&new, |name| !old.contains_key(name)),
    })
}

/// A prompt or a reply with its calls. Results are left out: they have thousands of names that nobody used.
fn said(history: &History, at: Position) -> Option<String> {
    let message = history.visible(at)?;
    if !matches!(message.role, Role::User | Role::Assistant(_)) || touches_credentials(history, at) {
        return None;
    }
    // Only the values of a call's arguments: their keys, such as `oldText`, are the tool's own words.
    let mut said = Vec::from_iter(message.texts().map(str::to_owned));
    for call in message.calls() {
        strings_in(&call.arguments, &mut |text| said.push(text.to_owned()));
    }
    Some(secrets::mask(&said.join("\n")).into_owned())
}

fn names_in(text: &str) -> Names<'_> {
    let mut names = Names::new();
    scan(text, |name| _ = names.insert(name.key(), name.kind == Kind::File));
    names
}

fn by_kind(all: &Names, is_wanted: impl Fn(&str) -> bool) -> Value {
    let (mut files, mut names) = (Vec::new(), Vec::new());
    for (&name, &is_file) in all.iter().filter(|(name, _)| is_wanted(name)) {
        if is_file { files.push(name) } else { names.push(name) }
    }
    json!({ "files": files, "names": names })
}
