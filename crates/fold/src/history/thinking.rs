//! The model's thinking: how much of it the provider counts, and which of it a change has invalidated.

use std::collections::BTreeSet;

use pifold_session::{Block, Message, Position, Reply, Tokens};

use super::History;
use crate::Decision;
use crate::model::Family;

/// What Anthropic's API says of a request that holds invalid thinking.
const REFUSAL: &str = "Invalid `signature` in `thinking` block";

/// The thinking in one reply.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Thought {
    /// Its index among the thinkers.
    thinker: usize,
    /// The estimated size of the text that the session holds.
    shown: Tokens,
    /// What the provider counts beyond that, in its count.
    hidden: Tokens,
    /// Whether a change before the reply invalidates it.
    is_bound: bool,
}

/// A model on the branch. Pi sends each model its own thinking, and no other's.
#[derive(Clone, Debug, Default)]
struct Thinker {
    id: String,
    binds_thinking: bool,
    /// The sums of its thoughts in the context.
    shown: Tokens,
    hidden: Tokens,
    /// Its replies before this index hide nothing any more.
    hidden_from: usize,
}

/// The thinking on a branch.
#[derive(Clone, Debug)]
pub(super) struct Thinking {
    thinkers: Vec<Thinker>,
    /// The one that the next request goes to.
    current: usize,
    /// The replies that a change before them would invalidate, oldest first.
    bound: Vec<Position>,
    /// The replies that are sent without their thinking.
    left_out: BTreeSet<Position>,
}

impl Default for Thinking {
    fn default() -> Self {
        Self { thinkers: vec![Thinker::default()], current: 0, bound: Vec::new(), left_out: BTreeSet::new() }
    }
}

impl History {
    /// Whether a change to the context would invalidate the model's thinking after it.
    pub fn binds_thinking(&self) -> bool {
        self.thinking.thinkers[self.thinking.current].binds_thinking
    }

    /// The replies that must be sent without their thinking, since what came before them has changed.
    pub fn without_thinking(&self) -> impl Iterator<Item = Position> {
        self.thinking.left_out.range(self.ledger.start..).copied()
    }

    /// The further replies of which that is true once `decision` is in effect.
    pub fn thinking_invalidated_by(&self, decision: &Decision) -> impl Iterator<Item = Position> {
        let first_edit = decision.record.edits.iter().min().copied();
        let changed =
            if self.pending.contains(decision) { None } else { decision.record.kept_from.or(first_edit) };
        self.thinking
            .bound
            .iter()
            .copied()
            .filter(move |&reply| changed.is_some_and(|changed| reply >= changed))
    }

    /// The estimated size of `position`, with as much of its thinking as the provider counts.
    pub(crate) fn weight(&self, position: Position) -> Tokens {
        let thought = self.thought(position);
        match thought.thinker == self.thinking.current {
            true => self.tokens(position) + self.ledger.unscaled(thought.hidden),
            false => self.tokens(position) - thought.shown,
        }
    }

    /// Likewise, in the tail that a cut keeps.
    pub(crate) fn weight_after_cut(&self, position: Position) -> Tokens {
        let thought = self.thought(position);
        if thought.is_bound { self.tokens(position) - thought.shown } else { self.weight(position) }
    }

    fn thought(&self, position: Position) -> Thought {
        self.items.get(position.index()).map(|item| item.thought).unwrap_or_default()
    }

    /// Makes the model `id` the one whose thinking is sent.
    pub(super) fn think_as(&mut self, id: &str) {
        let thinkers = &mut self.thinking.thinkers;
        self.thinking.current =
            thinkers.iter().rposition(|thinker| thinker.id == id).unwrap_or(thinkers.len());
        if self.thinking.current == thinkers.len() {
            let binds_thinking = Family::of(id).binds_thinking;
            thinkers.push(Thinker { id: id.to_owned(), binds_thinking, ..Thinker::default() });
        }
        self.enter_thinking_in_ledger();
    }

    /// Takes in the thinking of the newest reply.
    pub(super) fn note_thinking(&mut self, position: Position, message: &Message, reply: &Reply) {
        if !message.blocks.iter().any(is_thinking) {
            return;
        }
        let texts = message.blocks.iter().map(|block| match block {
            Block::Thinking(text) => Tokens::of(text),
            _ => Tokens(0),
        });
        let thought = Thought {
            thinker: self.thinking.current,
            shown: texts.sum(),
            hidden: reply.usage.output - self.ledger.scaled(self.tokens(position)),
            is_bound: self.binds_thinking(),
        };
        if thought.is_bound {
            self.thinking.bound.push(position);
        }
        self.items[position.index()].thought = thought;
        self.thinking.thinkers[thought.thinker].add(thought);
        self.enter_thinking_in_ledger();
    }

    /// Adds up the thinking anew, since the context starts elsewhere.
    pub(super) fn recount_thinking(&mut self, start: Position) {
        for thinker in &mut self.thinking.thinkers {
            (thinker.shown, thinker.hidden) = (Tokens(0), Tokens(0));
        }
        for item in self.items.iter().skip(start.index()) {
            self.thinking.thinkers[item.thought.thinker].add(item.thought);
        }
        self.enter_thinking_in_ledger();
    }

    /// Forgets the hidden thinking if the provider's count shows that it has dropped that. Many do so at a
    /// prompt, where little is new and so the estimate is close.
    pub(super) fn check_hidden_thinking(&mut self, counted: Tokens, follows_prompt: bool) {
        let visible = self.ledger.visible();
        let without = if follows_prompt { self.ledger.scaled(visible) } else { visible };
        let current = self.thinking.current;
        let thinker = &mut self.thinking.thinkers[current];
        if counted - without >= thinker.hidden / 2 {
            return;
        }
        for item in
            self.items[thinker.hidden_from..].iter_mut().filter(|item| item.thought.thinker == current)
        {
            item.thought.hidden = Tokens(0);
        }
        (thinker.hidden, thinker.hidden_from) = (Tokens(0), self.items.len());
        self.enter_thinking_in_ledger();
    }

    /// Leaves out the thinking that a change at `changed` invalidates.
    pub(super) fn invalidate_thinking(&mut self, changed: Position) {
        while let Some(reply) = self.thinking.bound.pop_if(|reply| *reply >= changed) {
            self.leave_out_thinking(reply);
        }
    }

    /// Leaves out all thinking so far, if the provider has refused some of it. It does not say which is sound.
    pub(super) fn heed_failure(&mut self, reply: &Reply, failure: &str) {
        if failure.contains(REFUSAL) {
            self.think_as(&reply.model);
            self.thinking.thinkers[self.thinking.current].binds_thinking = true;
            self.thinking.bound.clear();
            for position in self.ledger.start.until(self.end()) {
                self.leave_out_thinking(position);
            }
        }
    }

    fn leave_out_thinking(&mut self, position: Position) {
        if position < self.ledger.start {
            return;
        }
        let Some(sent) = self.sent(position).filter(|sent| sent.blocks.iter().any(is_thinking)) else {
            return;
        };
        let blocks = sent.blocks.iter().filter(|block| !is_thinking(block)).cloned().collect();
        let bare = Message { role: sent.role.clone(), blocks };
        let item = &mut self.items[position.index()];
        item.ours = Some(Box::new(bare));
        let thought = std::mem::take(&mut item.thought);
        let thinker = &mut self.thinking.thinkers[thought.thinker];
        thinker.shown -= thought.shown;
        thinker.hidden -= thought.hidden;
        self.thinking.left_out.insert(position);
        self.measure_again(position);
        self.enter_thinking_in_ledger();
    }

    fn enter_thinking_in_ledger(&mut self) {
        let Thinking { thinkers, current, .. } = &self.thinking;
        let shown: Tokens = thinkers.iter().map(|thinker| thinker.shown).sum();
        self.ledger.others_thinking = shown - thinkers[*current].shown;
        self.ledger.hidden_thinking = thinkers[*current].hidden;
    }
}

impl Thinker {
    fn add(&mut self, thought: Thought) {
        self.shown += thought.shown;
        self.hidden += thought.hidden;
    }
}

fn is_thinking(block: &Block) -> bool {
    matches!(block, Block::Thinking(_))
}
