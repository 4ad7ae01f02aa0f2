//! Reading entries back, exactly.

use pifold_session::{Block, HashPrefix, Message, Position, Role};

use super::answer::{Answer, Content, HISTORY_NOTE};
use super::others::Others;
use super::page::Paging;
use super::pointer::Pointer;
use super::seen::Seen;
use super::view::{Scope, View};
use crate::Error;
use crate::daemon::Daemon;
use crate::protocol::Caller;

/// The entries that `pointers` name, in that order and each once.
pub(super) fn resolve(daemon: &Daemon, caller: &Caller, pointers: &[Pointer]) -> Result<Vec<Seen>, Error> {
    let mut finder = Finder { daemon, caller, view: View::of(daemon, caller)?, others: None };
    let (mut entries, mut known) = (Vec::new(), foldhash::HashSet::default());
    for pointer in pointers {
        entries.extend(finder.find(pointer)?.into_iter().filter(|seen| known.insert(seen.pointer())));
    }
    Ok(entries)
}

struct Finder<'a> {
    daemon: &'a Daemon,
    caller: &'a Caller,
    view: View,
    others: Option<Others>,
}

impl Finder<'_> {
    fn find(&mut self, pointer: &Pointer) -> Result<Vec<Seen>, Error> {
        let branch = &self.view.branch;
        match pointer {
            Pointer::Range(first, _) if first.index() >= branch.len() => Err(Error::refused(format_args!(
                "there is no {first}: this branch has {} entries",
                branch.len()
            ))),
            Pointer::Range(first, last) => {
                let end = last.map_or(branch.len(), |last: Position| last.next().index().min(branch.len()));
                Ok(branch[first.index()..end].to_vec())
            }
            Pointer::Hash(prefix) => Ok(vec![self.by_hash(prefix)?]),
            Pointer::Other(word) => match (self.by_call_id(word), word.parse()) {
                (Some(seen), _) => Ok(vec![seen]),
                (None, Ok(prefix)) => Ok(vec![self.by_hash(&prefix)?]),
                (None, Err(_)) => Err(Error::refused(format_args!(
                    "{word:.80} is no entry's number, range, @hash or tool call id; to search, use `query`"
                ))),
            },
        }
    }

    /// The call's result, or the reply that made it if it has none. Some providers use an id again.
    fn by_call_id(&self, id: &str) -> Option<Seen> {
        // Pi joins two of OpenAI's ids with a bar, and the model knows the first.
        let is_it = |stored: &str| stored == id || stored.split('|').next() == Some(id);
        let has_it = |message: &Message| {
            message.result().is_some_and(|result| is_it(&result.call_id))
                || message.calls().any(|it| is_it(&it.id))
        };
        let mut newest_first = self.view.branch.iter().rev().chain(self.view.aside.iter().rev());
        newest_first.find(|seen| seen.entry.message().is_some_and(has_it)).cloned()
    }

    fn by_hash(&mut self, prefix: &HashPrefix) -> Result<Seen, Error> {
        let mut found: Vec<Seen> =
            self.view.all().filter(|seen| prefix.matches(seen.entry.content_hash())).cloned().collect();
        let (scope, mut partial) = (Scope::cap(self.daemon), None);
        if found.is_empty() {
            let others =
                self.others.take().map_or_else(|| Others::within(self.daemon, self.caller, scope), Ok)?;
            let origins = others.published.snapshot.starting_with(prefix)?;
            let each_entry = origins.chunk_by(|one, other| one.0 == other.0);
            found.extend(
                each_entry.filter_map(|same| others.fetch(self.daemon, same.iter().map(|each| each.1))),
            );
            partial = self.others.insert(others).partial.clone();
        }
        let Some(first) = found.first() else {
            let reason =
                format!("there is no entry {prefix} {}. {}", scope.place(), partial.unwrap_or_default());
            return Err(Error::refused(reason.trim_end()));
        };
        if found.iter().any(|seen| seen.entry.content_hash() != first.entry.content_hash()) {
            let pointers: Vec<_> = found.iter().take(10).map(Seen::pointer).collect();
            return Err(Error::refused(format_args!(
                "{prefix} could be {}; say which",
                pointers.join(" or ")
            )));
        }
        Ok(first.clone())
    }
}

pub(super) fn show(entries: &[Seen], paging: Paging) -> Result<Answer, Error> {
    let subject = match entries {
        [only] => only.label(),
        _ => format!(
            "{} entries from {}",
            entries.len(),
            entries.first().map(Seen::pointer).unwrap_or_default()
        ),
    };
    let whole = entries.iter().enumerate().flat_map(|(index, seen)| {
        let heading = format!("{}[{}]\n", if index > 0 { "\n\n" } else { "" }, seen.label());
        let hidden =
            || vec![Content::text("(It was never sent to the model, or was taken out of its context.)")];
        [Content::text(heading)].into_iter().chain(seen.message().map_or_else(hidden, body))
    });
    let mut answer = paging.cut(&subject, whole)?;
    if entries.iter().any(Seen::is_history) {
        answer.content.insert(0, Content::text(HISTORY_NOTE));
    }
    Ok(answer)
}

/// Each part of a message on a line of its own.
pub(super) fn body(message: &Message) -> Vec<Content> {
    let command =
        if let Role::Shell(shell) = &message.role { Some(format!("$ {}", shell.command)) } else { None };
    let blocks = message.blocks.iter().filter_map(|block| match block {
        Block::Text(text) => Some(Content::text(text)),
        Block::Call(call) => Some(Content::text(format!("→ {} {}", call.name, call.arguments))),
        Block::Image(image) => {
            Some(Content::Image { mime_type: image.mime_type.clone(), data: image.data.clone() })
        }
        Block::Thinking(_) => None,
    });
    let mut parts: Vec<Content> = command.map(Content::text).into_iter().chain(blocks).collect();
    for index in 1..parts.len() {
        if let [Content::Text { text }, Content::Text { .. }] = &mut parts[index - 1..=index] {
            text.push('\n');
        }
    }
    parts
}
