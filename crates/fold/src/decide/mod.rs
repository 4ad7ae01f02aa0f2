//! When to prune, clip or cut.

mod advisable;
mod candidates;
mod clip;
mod cut;
mod prune;
mod recap;
mod superseded;
mod tail;

use pifold_session::{Position, Tokens};

pub(crate) use self::advisable::{to_recap, to_score};
pub(crate) use self::tail::tail_start;
use crate::summary::Sections;
use crate::{Command, History, Ledger, Params, Replacement, Trigger, Why};

/// A cut redraws the chat, so the end of a run takes one that is this near, in percent.
const NEAR_AT_RUN_END: u64 = 95;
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
    let now = Situation::new(history, sections, params);
    let asked = match (trigger, &history.control().request) {
        (Trigger::Branch | Trigger::Unknown, _) => return None,
        (Trigger::Overflow, _) => return cut::after_overflow(now),
        (Trigger::Manual | Trigger::Threshold, Some(Command::Cut { keep })) => {
            return cut::on_request(now, *keep);
        }
        (Trigger::Manual, _) => return cut::on_request(now, None),
        (Trigger::Threshold, _) => return cut::to_make_room(now, "Pi's threshold", params.room, None),
        (_, Some(Command::Cut { keep })) => cut::on_request(now, *keep),
        (_, Some(Command::Prune)) => prune::on_request(now),
        (_, Some(Command::Reset)) => prune::reset(now),
        _ => None,
    };
    asked.or_else(|| now.is_on().then(|| unasked(now, trigger))?)
}

fn unasked(now: Situation, trigger: Trigger) -> Option<Plan> {
    let Situation { history, ledger, params, .. } = now;
    let cut_at = history.control().cut_at(params);
    let limit = match trigger {
        Trigger::RunEnd => cut_at.percent(NEAR_AT_RUN_END),
        // A decision made here is shown before it can be written, so it is made only when it cannot wait.
        Trigger::Request => params.ceiling(),
        _ => cut_at,
    };
    let clips = clip::alone(now);
    let prune = (params.prune && trigger != Trigger::Request).then(|| prune::if_it_pays(now)).flatten();
    let is_over = ledger.size() > limit
        && prune.as_ref().is_none_or(|prune| prune.why.after > limit.percent(WELL_UNDER));
    // Pi limits the reply by the last reported size, which a prune does not lower.
    let starves_reply = ledger.reported > params.ceiling();
    if params.auto_cut && (is_over || starves_reply) {
        let rule = if is_over { "context over the limit" } else { "no room for the reply" };
        let clipped = clips.as_ref().map_or(Tokens(0), |clips| now.saving(&clips.edits));
        return cut::to_make_room(now, rule, limit, Some(clipped)).or(clips).or(prune);
    }
    clips.or(prune)
}
