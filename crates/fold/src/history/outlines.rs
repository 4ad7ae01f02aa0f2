//! The text of entries that are only outlines. It is held while it is needed, and read again if it is asked for later.

use std::borrow::Cow;

use pifold_session::{Message, Position};

use super::{History, acts_of};
use crate::act::Act;

impl History {
    /// The message at `position`, before any edit. That of an outline is held from now on.
    pub(super) fn original(&self, position: Position) -> Option<&Message> {
        let entry = self.branch.at(position)?;
        if !entry.is_outline() {
            return entry.message();
        }
        self.items[position.index()].whole.get_or_init(|| entry.read_message().map(Box::new)).as_deref()
    }

    /// The message at `position`, for a look at its role: it may lack its blocks.
    pub(super) fn outline(&self, position: Position) -> Option<&Message> {
        self.branch.at(position)?.message()
    }

    /// Lets go of the text of the outlines before `end`.
    pub(crate) fn release_before(&mut self, end: Position) {
        for item in &mut self.items[self.released..end.index()] {
            item.whole.take();
        }
        self.released = end.index();
    }

    /// Like [`Self::visible`], but it holds no text. It is for going through many entries.
    pub(crate) fn glance(&self, position: Position) -> Option<Cow<'_, Message>> {
        let (entry, item) = (self.branch.at(position)?, &self.items[position.index()]);
        if entry.is_outline() && item.theirs.is_none() && item.whole.get().is_none() {
            return entry.read_message().filter(Message::is_sent).map(Cow::Owned);
        }
        self.visible(position).map(Cow::Borrowed)
    }

    /// Likewise for [`Self::acts`], of the `message` at `position`.
    pub(crate) fn glance_at_acts(&self, position: Position, message: &Message, visit: impl FnOnce(&[Act])) {
        let call_at = self.call_at(position).unwrap_or(position);
        let reply = message.result().and_then(|_| self.glance(call_at));
        visit(&acts_of(message, position, reply.as_deref(), call_at));
    }
}
