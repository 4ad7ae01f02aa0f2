//! A recorded conversation, played again under other parameters.

use std::sync::Arc;

use pifold_fold::{Fold, Note, Params, Trigger};
use pifold_session::{Body, Branch, Entry, Role, Slot, Tokens, Usage};

use crate::recorded::{Author, Recorded};
use crate::trace::{Gauge, reply};
use crate::{Kind, Trace};

/// The branch that `recorded` would have been with pifold deciding under `params`.
///
/// The conversation stays as it was, and so does every `#N`. Recorded cuts, and pifold's prunes and commands,
/// are taken out. What advisors said stays, and none is asked.
/// Each reply's count is scaled to the request that it now answers.
pub fn simulate(recorded: &Branch, params: &Params) -> Branch {
    let trace = Trace::of(recorded);
    let mut requests = trace.requests.iter().peekable();
    let mut run = Run { fold: Fold::default(), params, open_turn: None };
    for slot in conversation(recorded) {
        let Some(message) = slot.entry.message() else {
            run.fold.push(slot.entry.clone());
            continue;
        };
        if message.result().is_none() {
            run.end_turn();
        }
        match requests.next_if(|request| request.reply == slot.position) {
            Some(request) => run.request(&slot.entry, request.gauge),
            None => run.fold.push(slot.entry.clone()),
        }
    }
    run.end_turn();
    run.fold.history().branch().clone()
}

/// The slots of `branch` that would be there whoever compacted it.
fn conversation(branch: &Branch) -> impl Iterator<Item = &Slot> {
    let mut is_kept = vec![true; branch.slots().len()];
    for recorded in Recorded::on(branch) {
        is_kept[recorded.span].fill(match recorded.kind {
            Kind::Cut => false,
            Kind::Prune => matches!(recorded.author, Author::Other),
            Kind::BranchSummary => true,
        });
    }
    let is_conversation = |slot: &&Slot| matches!(Note::of(&slot.entry.body), None | Some(Note::Advice(_)));
    branch
        .slots()
        .iter()
        .zip(is_kept)
        .filter_map(|(slot, is_kept)| is_kept.then_some(slot))
        .filter(is_conversation)
}

/// Asks for decisions at the moments at which Pi and the extension do.
struct Run<'a> {
    fold: Fold,
    params: &'a Params,
    /// How the turn will end, once its results are in.
    open_turn: Option<Trigger>,
}

impl Run<'_> {
    fn decide(&mut self, trigger: Trigger) {
        if let Some(decision) = self.fold.decide(self.params, trigger) {
            for body in decision.bodies(self.fold.history().branch()) {
                self.fold.append(body);
            }
        }
    }

    fn end_turn(&mut self) {
        let Some(trigger) = self.open_turn.take() else { return };
        self.decide(trigger);
        if self.fold.history().ledger().size() > self.params.room {
            self.decide(Trigger::Threshold);
        }
    }

    fn request(&mut self, entry: &Arc<Entry>, gauge: Gauge) {
        self.decide(Trigger::Request);
        let size = |fold: &Fold| gauge.count(fold.history().ledger().estimate());
        if size(&self.fold) > self.params.window {
            self.decide(Trigger::Overflow);
        }
        let message = entry.message().filter(|message| reply(message).is_some_and(|reply| !reply.failed));
        self.open_turn = message
            .map(|message| if message.calls().next().is_some() { Trigger::Turn } else { Trigger::RunEnd });
        self.fold.push(recounted(entry, size(&self.fold)));
    }
}

/// The reply `entry`, as if the provider had counted `size` for its request.
fn recounted(entry: &Arc<Entry>, size: Tokens) -> Arc<Entry> {
    let Some(mut message) = entry.message().cloned() else { return entry.clone() };
    let Role::Assistant(reply) = &mut message.role else { return entry.clone() };
    let usage = reply.usage;
    let counted = usage.total() - usage.output;
    if counted == Tokens(0) {
        return entry.clone();
    }
    let [cache_read, cache_write] =
        [usage.cache_read, usage.cache_write].map(|part| part * size.0 / counted.0);
    reply.usage = Usage { input: size - cache_read - cache_write, cache_read, cache_write, ..usage };
    Arc::new(Entry::new(entry.id.clone(), entry.timestamp.clone(), Body::Message(message)))
}
