//! When to prune, clip or cut.

mod cut;
mod prune;
mod recap;
mod tail;

use pifold_session::{Position, Tokens};

pub(crate) use self::tail::tail_start;
use crate::summary::Sections;
use crate::{Command, History, Ledger, Params, Replacement, Trigger, Why};

/// A cut redraws the chat, so the end of a run takes one that is this near, in percent.
const NEAR_AT_RUN_END: u64 = 92;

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

impl Situation<'_> {
    /// `after` is an estimate, and `limit` is in the provider's count.
    fn why(&self, rule: &str, after: Tokens, limit: Tokens) -> Why {
        Why {
            rule: rule.to_owned(),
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
    params: &Params,
    trigger: Trigger,
) -> Option<Plan> {
    let now = Situation { history, ledger: history.ledger(), sections, params };
    match (trigger, &history.control().request) {
        (Trigger::Branch | Trigger::Unknown, _) => None,
        (_, Some(Command::Cut { keep })) => cut::on_request(now, *keep),
        (Trigger::Manual, _) => cut::on_request(now, None),
        (Trigger::Overflow, _) => cut::after_overflow(now),
        (Trigger::Threshold, _) => {
            cut::to_make_room(now, "Pi's threshold", params.room, cut::Clipping::Impossible)
        }
        (_, Some(Command::Reset)) => prune::reset(now),
        (_, Some(Command::Prune)) => prune::on_request(now),
        _ if history.control().is_off || history.has_provider_checkpoint() => None,
        _ => unasked(now, trigger),
    }
}

fn unasked(now: Situation, trigger: Trigger) -> Option<Plan> {
    let Situation { ledger, params, .. } = now;
    let cut_at =
        now.history.control().cut_at(params.room).unwrap_or(params.cut_at_tokens).min(params.ceiling());
    let limit = match trigger {
        Trigger::RunEnd => cut_at.percent(NEAR_AT_RUN_END),
        // A decision made here is shown before it can be written, so it is made only when it cannot wait.
        Trigger::Request => params.ceiling(),
        _ => cut_at,
    };
    // Pi limits the reply by the last reported size, which a prune does not lower.
    let starves_reply = ledger.reported > params.ceiling();
    let prune = (params.prune && trigger != Trigger::Request).then(|| prune::if_it_pays(now)).flatten();
    let prune_is_enough = prune.as_ref().is_some_and(|plan| plan.why.after <= limit.percent(85));
    if params.auto_cut && (starves_reply || (ledger.size() > limit && !prune_is_enough)) {
        let rule = if ledger.size() > limit { "context over the limit" } else { "no room for the reply" };
        return cut::to_make_room(now, rule, limit, cut::Clipping::Allowed).or(prune);
    }
    prune.or_else(|| cut::clip_alone(now))
}
