//! The entries that a page can open, within a budget.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use pifold_fold::text::{clip, secrets};
use pifold_fold::{Act, Effect, Fold, History};
use pifold_session::{Branch, Entry, Message, Position, Role, Session, Tokens};
use serde_json::{Value, json};

use super::recaps::{self, Recap};
use super::text::text;

/// About the most text that a page holds of its entries.
const BUDGET_CHARS: usize = 8 << 20;
/// However many entries there are, each shows this much.
const LEAST_CHARS: usize = 80;
/// An entry that a summary points to has this many times the room of another.
const POINTED_SHARE: usize = 4;
/// Masking looks this far past a clip, so that a secret which straddles it is still recognised.
const OVERLAP_CHARS: usize = 256;

/// The entries of the branch in order, and by their pointers those elsewhere that a branch summary names.
pub fn all(session: &Session, history: &History, pointed: &HashSet<Position>) -> Value {
    let branch = history.branch();
    let positions = Position::FIRST.until(branch.end());
    let share = |position| if pointed.contains(&position) { POINTED_SHARE } else { 1 };
    let sizes: Vec<_> = positions
        .clone()
        .map(|at| (history.visible(at).map_or(0, |message| message.tokens().width()), share(at)))
        .collect();
    let room = largest_room(&sizes);
    let recaps = recaps::all(branch);
    let recaps_of = |at| recaps.get(&at).map_or(&[][..], Vec::as_slice);
    let on_branch: Value =
        positions.map(|at| describe(history, at, recaps_of(at), room * share(at))).collect();
    json!({ "onBranch": on_branch, "elsewhere": elsewhere(session, branch, room * POINTED_SHARE) })
}

/// The run of letters and digits after each `sign`.
fn words_after(sign: char, text: &str) -> impl Iterator<Item = &str> {
    text.split(sign).skip(1).filter_map(|rest| rest.split(|c: char| !c.is_ascii_alphanumeric()).next())
}

/// The most room that each share can have, given each entry's size and its number of shares.
fn largest_room(sizes: &[(usize, usize)]) -> usize {
    let total = |room: usize| sizes.iter().map(|&(size, shares)| size.min(room * shares)).sum::<usize>();
    let mut rooms = std::iter::successors(Some(BUDGET_CHARS), |room| Some(room * 3 / 4));
    rooms.find(|&room| room <= LEAST_CHARS || total(room) <= BUDGET_CHARS).unwrap_or(LEAST_CHARS)
}

fn elsewhere(session: &Session, branch: &Branch, room: usize) -> BTreeMap<String, Value> {
    let mut found = BTreeMap::new();
    for message in branch.slots().iter().filter_map(|slot| slot.entry.message()) {
        let Role::BranchSummary { from: Some(from), .. } = &message.role else { continue };
        let summary = message.prose();
        let pointers: HashSet<String> = words_after('@', &summary).map(|word| format!("@{word}")).collect();
        if pointers.is_empty() {
            continue;
        }
        let Some(leaf) = session.get(from) else { continue };
        let parent = |entry: &&Arc<Entry>| session.get(entry.parent.as_ref()?);
        let above = std::iter::successors(Some(leaf), parent).take(session.entries().len());
        let left: Vec<_> = above.take_while(|entry| branch.slot(&entry.id).is_none()).cloned().collect();
        let fold: Fold = left.into_iter().rev().collect();
        let history = fold.history();
        for position in Position::FIRST.until(history.end()) {
            let pointer = history.branch().at(position).map(|entry| entry.content_hash().pointer());
            if let Some(pointer) = pointer.filter(|pointer| pointers.contains(pointer)) {
                found.insert(pointer, describe(history, position, &[], room));
            }
        }
    }
    found
}

/// A page is made to be passed on, so it holds only what the model was allowed to see, and no credentials.
fn describe(history: &History, position: Position, recaps: &[Recap], room: usize) -> Value {
    let Some((entry, original)) =
        history.branch().at(position).and_then(|entry| Some((entry, entry.message()?)))
    else {
        return Value::Null;
    };
    let left_out = |why: &str| (format!("({why}, so the report leaves it out.)"), true);
    let visible = history.visible(position);
    let ((text, is_clipped), recaps) = match visible {
        None => (left_out("The model is not sent this entry"), &[][..]),
        Some(_) if touches_credentials(history, position) => {
            (left_out("This entry shows a file of credentials"), &[][..])
        }
        Some(message) if message == original => (shown(&text(message), room), recaps),
        // Another extension has replaced it, and a recap from before that would quote the original.
        Some(message) if history.is_pruned(position) => {
            (shown(&text(message), room), &recaps[recaps.len().saturating_sub(1)..])
        }
        Some(message) => (shown(&text(message), room), &[][..]),
    };
    let recaps = recaps.iter().map(|recap| match &recap.text {
        Some(text) => json!([recap.slot, Tokens::of(text), shown(text, room).0]),
        None => json!([recap.slot, 0, null]),
    });
    let (pointer, tokens) = (entry.content_hash().pointer(), visible.unwrap_or(original).tokens());
    let recaps: Value = recaps.collect();
    json!([original.role.describe(), entry.timestamp, pointer, tokens, text, is_clipped, recaps])
}

/// The start of `whole` with its secrets masked, and whether there is more.
fn shown(whole: &str, room: usize) -> (String, bool) {
    let masked = secrets::mask(clip::prefix(whole, room + OVERLAP_CHARS));
    let start = clip::prefix(&masked, room);
    (start.to_owned(), start.len() < masked.len() || pifold_session::width(whole) > room + OVERLAP_CHARS)
}

/// Whether the entry is the result of a call that touches such a file, or a call that has new text for one.
pub fn touches_credentials(history: &History, position: Position) -> bool {
    let mut calls = history.visible(position).into_iter().flat_map(Message::calls);
    history.acts(position).iter().any(Act::touches_credentials)
        || calls.any(|call| Effect::of(call).changes_files() && pifold_fold::touches_credentials(call))
}
