//! Replacing old results with recaps, in batches that repay the cache that they break.

use pifold_session::{Position, Tokens};

use super::candidates::{Candidate, Standing, candidates};
use super::{Outputs, Plan, Situation, recap, tail};
use crate::{Replacement, Rule};

/// A batch saves at least this much of `pruneAt`, in percent, so that prunes do not come a little every turn.
const LEAST_BATCH: u64 = 10;

/// The batch that saves the most over `paybackTurns`, if any saves more than it costs.
pub fn if_it_pays(now: Situation, outputs: &mut Outputs) -> Option<Plan> {
    let Situation { history, ledger, params, .. } = now;
    let prune_at = params.prune_at_tokens;
    if ledger.size() < prune_at / 2 {
        return None;
    }
    let mut candidates = candidates(now, outputs);
    if ledger.size() < prune_at {
        candidates
            .retain(|candidate| matches!(candidate.standing, Standing::Superseded | Standing::Unneeded));
    }

    let gain = |saved: Tokens, rewritten: Tokens| {
        let earned = saved * params.cache_read_permille * params.payback_turns;
        let cost = rewritten * params.cache_write_permille.saturating_sub(params.cache_read_permille);
        (earned >= cost && ledger.scaled(saved) >= prune_at.percent(LEAST_BATCH)).then(|| earned - cost)
    };
    let (mut saved, mut uncached) = (Tokens(0), Uncached::new(now));
    let mut best: Option<(Tokens, usize)> = None;
    for (index, candidate) in candidates.iter().enumerate().rev() {
        saved += history.tokens(candidate.position).percent(100 - recap::PERCENT_OF_ORIGINAL);
        let rewritten = uncached.after_change_at(candidate.position) - saved;
        best = best.max(gain(saved, rewritten).map(|gain| (gain, index)));
    }
    let plan = plan(now, &candidates[best?.1..], Rule::PrunePays)?;
    gain(now.saving(&plan.edits), plan.why.rewritten).map(|_| plan)
}

/// Everything that may be pruned, whatever it costs.
pub fn on_request(now: Situation, outputs: &mut Outputs) -> Option<Plan> {
    plan(now, &candidates(now, outputs), Rule::Asked)
}

fn plan(now: Situation, batch: &[Candidate], rule: Rule) -> Option<Plan> {
    let recap = |candidate: &Candidate| {
        Some(Replacement { position: candidate.position, text: recap::recap(now, candidate)? })
    };
    let edits: Vec<Replacement> = batch.iter().filter_map(recap).collect();
    let saved = now.saving(&edits);
    let mut why = now.why(rule, now.after(&edits), now.params.prune_at_tokens);
    why.rewritten = Uncached::new(now).after_change_at(edits.first()?.position) - saved;
    Some(Plan { edits, why, ..Plan::default() })
}

/// What the provider must cache again after a change, less what is fresh and so would be written anyway.
struct Uncached<'a> {
    now: Situation<'a>,
    /// The size of the entries from `start` on.
    entries: Tokens,
    start: Position,
}

impl<'a> Uncached<'a> {
    fn new(now: Situation<'a>) -> Self {
        Self { now, entries: Tokens(0), start: tail::fresh_start(now.history) }
    }

    /// Its size. Each call must name an earlier position than the last, so that no entry is measured twice.
    fn after_change_at(&mut self, changed: Position) -> Tokens {
        let Situation { history, ledger, .. } = self.now;
        let cached_until = history.cached_until(changed);
        let start = cached_until.unwrap_or(ledger.start).min(self.start);
        self.entries += start.until(self.start).map(|at| history.weight(at)).sum();
        self.start = start;
        match cached_until {
            Some(_) => self.entries,
            None => self.entries + ledger.summary + ledger.system - history.cached_without_messages(),
        }
    }
}

/// Writes back the pruned results that are still in the context, from the newest, as far as they fit.
pub fn reset(now: Situation) -> Option<Plan> {
    let Situation { history, ledger, params, .. } = now;
    let mut after = ledger.estimate();
    let mut edits = Vec::new();
    for position in ledger.start.until(history.end()).rev().filter(|&at| history.is_pruned(at)) {
        let text = history.visible(position)?.prose().into_owned();
        let grown = after + Tokens::of(&text) - history.tokens(position);
        if ledger.scaled(grown) <= params.ceiling() {
            after = grown;
            edits.push(Replacement { position, text });
        }
    }
    edits.reverse();
    let why = now.why(Rule::AskedToReset, now.after(&edits), params.ceiling());
    (!edits.is_empty()).then(|| Plan { edits, why, ..Plan::default() })
}
