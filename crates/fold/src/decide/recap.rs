//! The text that stands in for a result.

use std::cmp::Reverse;

use foldhash::HashSet;
use pifold_session::{Position, Tokens, width};

use super::Situation;
use crate::act::{Act, Effect};
use crate::text::names::scan;
use crate::text::{clip, quote, secrets, trouble};
use crate::{History, RECALL_TOOL};

/// The share of a result that its recap may have, beyond the line that says what it was.
pub const PERCENT_OF_ORIGINAL: u64 = 8;
const LINE_WIDTH: usize = 120;
/// A result this long that still matters keeps its head and its tail.
const LONG: Tokens = Tokens(3000);

/// The recap of the result at `position`, unless it would be no shorter.
pub fn recap(now: Situation, position: Position, is_superseded: bool) -> Option<String> {
    let act = now.history.acts(position).pop()?;
    let size = now.history.tokens(position);
    if !is_superseded && size >= LONG && still_matters(now, &act) {
        return clip(now.history, position, size / 6);
    }
    let outcome = match (is_superseded, act.failed) {
        (true, _) => "superseded",
        (false, true) => "failed",
        (false, false) => "ok",
    };
    let mut recap = format!(
        "[pruned {position}: {} ({outcome}). Do not rerun it to see this: {RECALL_TOOL} {}]",
        act.describe(60),
        position.number()
    );
    let room = size.percent(PERCENT_OF_ORIGINAL).width();
    if !is_superseded && !matches!(act.effect, Effect::Read { .. }) {
        let mut lines: Vec<&str> =
            trouble::lines(&act.output).take(2).chain(trouble::last_line(&act.output)).collect();
        lines.dedup();
        for line in lines.into_iter().map(|line| quote::line(line, LINE_WIDTH)) {
            if width(&recap) + width(&line) <= room.max(2 * LINE_WIDTH) {
                recap = format!("{recap}\n{line}");
            }
        }
    }
    add_names(now, &act, &mut recap, room);
    (width(&recap) < width(&act.output)).then_some(recap)
}

/// Whether the agent's latest calls use names that it has from this output of a command.
fn still_matters(now: Situation, act: &Act) -> bool {
    const RECENT_ENTRIES: usize = 12;
    const ENOUGH_NAMES: usize = 3;
    let end = now.history.end();
    let recent = Position::after(end.index().saturating_sub(RECENT_ENTRIES)).max(act.result_at).until(end);
    let mut used = HashSet::default();
    for call in recent.filter_map(|at| now.history.visible(at)).flat_map(|message| message.calls()) {
        pifold_session::strings_in(&call.arguments, &mut |text| {
            scan(text, |name| _ = used.insert(name.key()))
        });
    }
    let mut shared = 0;
    scan(&act.output, |name| shared += usize::from(used.remove(name.key())));
    shared >= ENOUGH_NAMES && !matches!(act.effect, Effect::Read { .. })
}

/// Adds the likeliest of the names that no later entry shows, until `recap` is `room` wide.
fn add_names(now: Situation, act: &Act, recap: &mut String, room: usize) {
    let table = &now.sections.names;
    let secrets: Vec<&str> = secrets::find(&act.output).collect();
    let mut seen = HashSet::default();
    let mut names = Vec::new();
    scan(&act.output, |name| {
        let is_shown_later =
            table.last_seen(&name).is_some_and(|at| at > act.result_at && !now.history.is_pruned(at));
        if !is_shown_later
            && seen.insert(name.key())
            && !secrets.iter().any(|secret| secret.contains(name.key()))
        {
            names.push((Reverse(table.worth(&name, now.history.end())), names.len(), name.key()));
        }
    });
    names.sort_unstable();
    let mut separator = "\nnames: ";
    let mut left = room.saturating_sub(width(recap));
    for (_, _, name) in names {
        let Some(rest) = left.checked_sub(separator.len() + name.len()) else { break };
        left = rest;
        recap.push_str(std::mem::replace(&mut separator, " "));
        recap.push_str(name);
    }
}

/// The head and the tail of the result at `position`, within `size`.
pub fn clip(history: &History, position: Position, size: Tokens) -> Option<String> {
    let text = history.visible(position)?.prose();
    let gap =
        format!("\n[… clipped. Do not rerun it to see the rest: {RECALL_TOOL} {}]\n", position.number());
    Some(clip::head_and_tail(&text, size.width(), &gap).into_owned())
}
