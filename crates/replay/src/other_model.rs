//! A recorded conversation, as if another model had answered it.

use std::sync::Arc;

use pifold_fold::{History, Model};
use pifold_session::{Block, Body, Branch, Entry, EntryId, Message, Role, Tokens, Usage};

/// `recorded`, with each reply put down to `model`, to be [simulated](crate::simulate_under) at its prices and rules.
///
/// Each request keeps its time and its counted size. Whether it found the cache is worked out anew, from the pause
/// before it: what the recorded provider had cached says nothing of this one.
#[doc(hidden)]
pub fn answered_by(recorded: &Branch, model: &Model) -> Branch {
    let mut history = History::default();
    history.push(Arc::new(Entry::new(EntryId("+model".to_owned()), String::new(), model.to_body())));
    for entry in recorded.slots().iter().map(|slot| &slot.entry) {
        if Model::of(&entry.body).is_some() {
            continue;
        }
        let reply = as_reply_of(entry, model, history.is_cache_cold());
        history.push(reply.unwrap_or_else(|| entry.clone()));
    }
    history.branch().clone()
}

/// `recorded` with nothing that came of its host, its tokenizer or its person's pace: no counts, thinking or pauses.
///
/// So four characters are a token, a system prompt counts only if the session holds it, and the cache never expires.
#[doc(hidden)]
pub fn text_only(recorded: &Branch) -> Branch {
    let began = recorded.slots().first().map(|slot| slot.entry.timestamp.clone()).unwrap_or_default();
    let bare = |entry: &Entry| {
        let mut body = entry.body.clone();
        if let Body::Message(Message { role: Role::Assistant(reply), blocks }) = &mut body {
            reply.usage = Usage::default();
            blocks.retain(|block| !matches!(block, Block::Thinking(_)));
        }
        Arc::new(Entry::new(entry.id.clone(), began.clone(), body))
    };
    recorded.slots().iter().map(|slot| bare(&slot.entry)).collect()
}

/// `None` if `entry` is no reply.
fn as_reply_of(entry: &Entry, model: &Model, is_cache_cold: bool) -> Option<Arc<Entry>> {
    let mut message = entry.message().filter(|message| matches!(message.role, Role::Assistant(_)))?.clone();
    if let Role::Assistant(reply) = &mut message.role {
        (reply.provider, reply.model) = (model.provider.clone(), model.id.clone());
        let counted = reply.usage.total() - reply.usage.output;
        // A trace works out how much of a warm cache is read. It needs to know only whether there was one.
        let cache_read = if is_cache_cold { Tokens(0) } else { counted };
        reply.usage =
            Usage { input: Tokens(0), cache_read, cache_write: counted - cache_read, ..reply.usage };
    }
    Some(Arc::new(Entry::new(entry.id.clone(), entry.timestamp.clone(), Body::Message(message))))
}
