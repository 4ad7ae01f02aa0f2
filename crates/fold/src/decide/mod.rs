//! When to prune, clip or cut.

mod advisable;
mod candidates;
mod clip;
mod cut;
mod outputs;
mod prune;
mod recap;
mod tail;

use pifold_session::{Position, Tokens};

pub(crate) use self::advisable::{to_recap, to_score};
pub(crate) use self::outputs::Outputs;
pub(crate) use self::tail::tail_start;
use crate::summary::Sections;
use crate::{Command, History, Ledger, Params, Replacement, Rule, Trigger, Why};

/// A cut redraws the chat, so the end of a run takes one that is this near, in percent.
const NEAR_AT_RUN_END: u64 = 95;
/// Likewise where a cut loses the model's thinking, which it needs the least between runs.
const NEAR_AT_RUN_END_WITH_BOUND_THINKING: u64 = 80;
/// A prune stands in for a cut if it brings the context down to this much of the limit, in percent.
const WELL_UNDER: u64 = 85;

/// A decision without its hashes.
#[derive(Default)]
pub(crate) struct Plan {
    pub edits: Vec<Replacement>,
    pub kept_from: Option<Position>,
    pub summary: Option<String>,
    pub why: Why,
}

/// Everything that a decision is made from.
#[derive(Clone, Copy)]
struct Situation<'a> {
    history: &'a History,
    ledger: &'a Ledger,
    sections: &'a Sections,
    params: &'a Params,
}

impl<'a> Situation<'a> {
    fn new(history: &'a History, sections: &'a Sections, params: &'a Params) -> Self {
        Self { history, ledger: history.ledger(), sections, params }
    }

    /// Whether pifold may change the context without being asked.
    fn is_on(&self) -> bool {
        !self.history.control().is_off && !self.history.has_provider_checkpoint()
    }

    fn saving(&self, edits: &[Replacement]) -> Tokens {
        edits.iter().map(|edit| self.history.tokens(edit.position) - Tokens::of(&edit.text)).sum()
    }

    /// The estimated size of the context once `edits` are made, and the thinking that they invalidate is left out.
    fn after(&self, edits: &[Replacement]) -> Tokens {
        let history = self.history;
        let first = edits.iter().map(|edit| edit.position).min().unwrap_or(history.end());
        let thinking = first.until(history.end()).map(|at| history.weight(at) - history.weight_after_cut(at));
        let added: Tokens = edits.iter().map(|edit| Tokens::of(&edit.text)).sum();
        let removed: Tokens = edits.iter().map(|edit| history.tokens(edit.position)).sum();
        self.ledger.estimate() + added - removed - thinking.sum()
    }

    /// `after` is an estimate, and `limit` is in the provider's count.
    fn why(&self, rule: Rule, after: Tokens, limit: Tokens) -> Why {
        Why {
            rule: rule.words().to_owned(),
            before: self.ledger.size(),
            after: self.ledger.scaled(after),
            limit,
            scale_permille: self.ledger.scale_permille,
            rewritten: Tokens(0),
        }
    }
}

pub(crate) fn decide(
    history: &History,
    sections: &Sections,
    outputs: &mut Outputs,
    params: &Params,
    trigger: Trigger,
) -> Option<Plan> {
    let now = Situation::new(history, sections, params);
    let asked = match (trigger, &history.control().request) {
        (Trigger::Branch | Trigger::Unknown, _) => return None,
        (Trigger::Overflow, _) => return cut::after_overflow(now),
        (Trigger::Manual | Trigger::Threshold, Some(Command::Cut { keep })) => {
            return cut::on_request(now, *keep);
        }
        (Trigger::Manual, _) => return cut::on_request(now, None),
        (Trigger::Threshold, _) => return cut::to_make_room(now, Rule::PiThreshold, params.room, None),
        (_, Some(Command::Cut { keep })) => cut::on_request(now, *keep),
        (_, Some(Command::Prune)) => prune::on_request(now, outputs),
        (_, Some(Command::Reset)) => prune::reset(now),
        _ => None,
    };
    if asked.is_none() && now.is_on() { unasked(now, outputs, trigger) } else { asked }
}

fn unasked(now: Situation, outputs: &mut Outputs, trigger: Trigger) -> Option<Plan> {
    let Situation { history, ledger, params, .. } = now;
    let (rule, limit) = limit_for(now, trigger);
    let clips = clip::alone(now);
    let may_prune = params.prune && trigger != Trigger::Request && !history.binds_thinking();
    let prune = if may_prune { prune::if_it_pays(now, outputs) } else { None };
    let prune_is_enough = prune.as_ref().is_some_and(|prune| prune.why.after <= limit.percent(WELL_UNDER));
    let is_over = ledger.size() > limit && !prune_is_enough;
    // Pi limits the reply by the last reported size, which a prune does not lower.
    let starves_reply = ledger.reported > params.ceiling();
    if params.auto_cut && (is_over || starves_reply) {
        let rule = if is_over { rule } else { Rule::NoRoomForReply };
        let clipped = clips.as_ref().map_or(Tokens(0), |clips| now.saving(&clips.edits));
        return cut::to_make_room(now, rule, limit, Some(clipped)).or(clips).or(prune);
    }
    clips.or(prune).or_else(|| cut::for_larger_window(now))
}

/// The size from which to cut at this moment, and the rule that says so.
fn limit_for(now: Situation, trigger: Trigger) -> (Rule, Tokens) {
    let Situation { history, ledger, params, .. } = now;
    let cut_at = history.control().cut_at(params);
    let awaits_reply = tail::fresh_start(history) < history.end();
    if awaits_reply && history.is_cache_cold() {
        return (Rule::ColdCache, cut_at);
    }
    let limit = match trigger {
        Trigger::RunEnd if history.binds_thinking() => {
            ledger.share_of(cut_at, NEAR_AT_RUN_END_WITH_BOUND_THINKING)
        }
        Trigger::RunEnd => cut_at.percent(NEAR_AT_RUN_END),
        // A decision made here is shown before it can be written, so it is made only when it cannot wait.
        Trigger::Request => params.ceiling(),
        _ => cut_at,
    };
    (Rule::OverLimit, limit)
}
