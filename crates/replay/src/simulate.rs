//! A recorded conversation, played again under other parameters.

use std::sync::Arc;

use pifold_fold::{Action, Fold, Model, Note, Params, Policy, Trigger};
use pifold_session::{Body, Branch, Compaction, Entry, Role, Slot, Tokens, Usage};

use serde_json::Value;

use crate::models::Models;
use crate::recorded::{Author, Recorded};
use crate::trace::{Request, reply};
use crate::{Kind, Trace};

/// Pi's `keepRecentTokens`, by default.
const PI_KEEPS: Tokens = Tokens(20_000);
/// About the size of a summary that Pi has a model write.
const PI_SUMMARY: Tokens = Tokens(1500);

/// The branch that `recorded` would have been with pifold deciding under `params`.
///
/// The conversation stays as it was, and so does every `#N`. Recorded cuts, and pifold's prunes and commands,
/// are taken out. What advisors said stays, and none is asked.
/// Each reply's count is scaled to the request that it now answers.
pub fn simulate(recorded: &Branch, params: &Params) -> Branch {
    simulate_under(recorded, &Policy::new(params.clone()))
}

/// Likewise, under a whole policy. Each request goes to the model that answered it, whichever `policy` names.
pub fn simulate_under(recorded: &Branch, policy: &Policy) -> Branch {
    play(recorded, Run { fold: Fold::default(), policy: policy.clone(), pi_cuts: false, open_turn: None })
}

/// The branch that `recorded` would have been with no pifold, in the window and the room of `params`.
///
/// Pi cuts once the room is full. What its summary would say is unknown, so blanks of a usual size stand in for it.
pub fn simulate_pi_alone(recorded: &Branch, params: &Params) -> Branch {
    let mut policy = Policy::new(params.clone());
    (policy.acts_unasked, policy.answers_auto_compaction) = (false, false);
    play(recorded, Run { fold: Fold::default(), policy, pi_cuts: true, open_turn: None })
}

fn play(recorded: &Branch, mut run: Run) -> Branch {
    let (trace, models) = (Trace::of(recorded), Models::of(recorded));
    let mut requests = trace.requests.iter().peekable();
    for slot in conversation(recorded) {
        let Some(message) = slot.entry.message() else {
            run.fold.push(slot.entry.clone());
            continue;
        };
        if message.result().is_none() {
            run.end_turn();
        }
        if let Some(model) = reply(message).and_then(|reply| models.behind(reply)) {
            run.policy.model = Some(model.clone());
        }
        match requests.next_if(|request| request.reply == slot.position) {
            Some(request) => run.request(&slot.entry, request),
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
    let is_conversation = |slot: &&Slot| {
        let body = &slot.entry.body;
        matches!(Note::of(body), None | Some(Note::Advice(_))) && Model::of(body).is_none()
    };
    branch
        .slots()
        .iter()
        .zip(is_kept)
        .filter_map(|(slot, is_kept)| is_kept.then_some(slot))
        .filter(is_conversation)
}

/// Fires the hooks at the moments at which Pi does, and writes what the extension would have it write.
struct Run {
    fold: Fold,
    policy: Policy,
    /// Whether a cut that is left to Pi is made.
    pi_cuts: bool,
    /// How the turn will end, once its results are in.
    open_turn: Option<Trigger>,
}

impl Run {
    fn fire(&mut self, trigger: Trigger) {
        match self.policy.answer(&mut self.fold, trigger) {
            Action::LeaveToPi if self.pi_cuts => self.cut_as_pi(),
            Action::Show(Some(decision)) => self.fold.append(Note::Pending(*decision).to_body()),
            Action::Write(decisions) => {
                for decision in decisions {
                    for body in decision.bodies(self.fold.history().branch()) {
                        self.fold.append(body);
                    }
                }
            }
            // What Pi's own summary would say is unknown, so the context stays as it is.
            _ => {}
        }
    }

    fn cut_as_pi(&mut self) {
        let (history, kept_from) = (self.fold.history(), self.fold.tail_start(PI_KEEPS));
        if kept_from > history.ledger().start {
            let first_kept = history.branch().at(kept_from).map(|entry| entry.id.clone());
            let summary = " ".repeat(PI_SUMMARY.width());
            self.fold.append(Body::Compaction(Compaction { summary, first_kept, details: Value::Null }));
        }
    }

    fn end_turn(&mut self) {
        let Some(trigger) = self.open_turn.take() else { return };
        self.fire(trigger);
        if self.fold.history().ledger().size() > self.policy.params.room {
            self.fire(Trigger::Threshold);
        }
    }

    fn request(&mut self, entry: &Arc<Entry>, recorded: &Request) {
        // The bill goes by this note, so it is written even where pifold would have had no say.
        if let Some(model) = self.policy.model.as_ref().filter(|&model| model != self.fold.history().model())
        {
            self.fold.append(model.to_body());
        }
        self.fire(Trigger::Request);
        let size = |fold: &Fold| recorded.gauge.size(fold.history().ledger());
        // A recording that starts in mid-conversation may count more than the window for what it does not hold.
        let window = self.policy.params.window;
        if size(&self.fold) > window && recorded.gauge.overhead() < window {
            self.fire(Trigger::Overflow);
        }
        let message = entry.message().filter(|message| reply(message).is_some_and(|reply| !reply.failed));
        self.open_turn = message
            .map(|message| if message.calls().next().is_some() { Trigger::Turn } else { Trigger::RunEnd });
        let mut cached = recorded.gauge.cached(self.fold.history());
        if recorded.has_expired {
            cached = cached.min(recorded.cached);
        }
        self.fold.push(recounted(entry, size(&self.fold), cached));
    }
}

/// The reply `entry`, as if the provider had counted `size` for its request, and read `cached` of that.
fn recounted(entry: &Arc<Entry>, size: Tokens, cached: Tokens) -> Arc<Entry> {
    let Some(mut message) = entry.message().cloned() else { return entry.clone() };
    let Role::Assistant(reply) = &mut message.role else { return entry.clone() };
    let usage = reply.usage;
    if usage.total() == usage.output {
        return entry.clone();
    }
    let cache_read = cached.min(size);
    reply.usage = match usage.cache_write {
        Tokens(0) => Usage { input: size - cache_read, cache_read, ..usage },
        _ => Usage { input: Tokens(0), cache_read, cache_write: size - cache_read, ..usage },
    };
    Arc::new(Entry::new(entry.id.clone(), entry.timestamp.clone(), Body::Message(message)))
}
