//! Planning a cut: how much to keep, and how much to say of the rest.

use pifold_session::{Position, Tokens};

use super::{Plan, Situation, clip, tail};
use crate::ledger::SUMMARY_WRAPPER;
use crate::summary::Pointers;
use crate::{Replacement, Rule};

/// A tail shorter than this is not worth keeping on its own.
const TINY_TAIL: Tokens = Tokens(400);
const LEAST_SAVING: Tokens = Tokens(100);
const SMALLEST_SUMMARY: Tokens = Tokens(200);
/// A summary is written again if that makes it this large, in percent of what it was.
const WORTH_GROWING: u64 = 125;
/// The context then stays within this much of its limit, in percent, so that the next cut is some way off.
const SPARE_AFTER_GROWING: u64 = 70;

struct Cut {
    kept_from: Position,
    budget: Tokens,
    clips: Vec<Replacement>,
}

/// The cut that the person asked for, which keeps the last `prompts` prompts if they said how many. There is
/// none if the context has no more than those, or if it would only wear down the last summary.
pub fn on_request(now: Situation, prompts: Option<usize>) -> Option<Plan> {
    let Situation { history, ledger, params, .. } = now;
    let floor = ledger.start.next();
    let kept_from = match prompts {
        None if ledger.is_just_cut => return None,
        None => tail::tail_start(history, floor, params.keep_tokens.min(ledger.messages / 2)),
        Some(0) => history.end(),
        Some(count) => {
            let prompts = tail::boundaries(history, floor).filter(|&(at, _)| tail::is_prompt(history, at));
            let starts: Vec<_> = prompts.skip(count - 1).collect();
            starts.iter().find(|&&(_, tail)| tail >= TINY_TAIL).or(starts.last())?.0
        }
    };
    let kept_from = Some(kept_from.min(tail::fresh_start(history))).filter(|&at| at > ledger.start)?;
    let taken = history.tokens_between(ledger.start, kept_from);
    let is_first = ledger.summary == Tokens(0);
    let affordable = if is_first { taken.percent(90) } else { ledger.summary + taken / 2 };
    let budget = full_budget(now).min(affordable);
    let plan = Cut { kept_from, budget, clips: Vec::new() }.plan(now, Rule::Asked, Tokens(0))?;
    (is_first || plan.why.before - plan.why.after >= LEAST_SAVING).then_some(plan)
}

/// The provider has shown that the context is too large, whatever the estimate says: at least halve it.
pub fn after_overflow(now: Situation) -> Option<Plan> {
    let Situation { history, ledger, params, .. } = now;
    let allowed = ((ledger.estimate() - ledger.system) / 2).min(ledger.unscaled(params.room) - ledger.system);
    let keep = ledger.unscaled(params.keep_tokens).min(allowed / 3);
    let mut kept_from = tail::tail_start(history, ledger.start.next(), keep);
    let fresh = tail::fresh_start(history);
    if tail::size(history, fresh) <= allowed.percent(70) {
        kept_from = kept_from.min(fresh);
    }
    let kept = tail::size(history, kept_from);
    let budget = ledger.unscaled(params.summary_tokens).min(allowed - kept).max(SMALLEST_SUMMARY);
    Cut { kept_from, budget, clips: Vec::new() }.plan(now, Rule::Overflow, params.window)
}

/// A cut that frees a tenth of the room, or without which the next request would not fit. `clipped` is what
/// clips alone would save, if the hook that asks can write them.
pub fn to_make_room(now: Situation, rule: Rule, limit: Tokens, clipped: Option<Tokens>) -> Option<Plan> {
    let Situation { history, ledger, params, .. } = now;
    let fits = ledger.unscaled(params.ceiling()) - ledger.system - SUMMARY_WRAPPER;
    let usual_budget = full_budget(now).min(ledger.unscaled(limit.percent(60)));
    let keep = ledger.unscaled(params.keep_tokens.min(limit / 3));
    let mut kept_from = tail::tail_start(history, ledger.start.next(), keep).min(tail::fresh_start(history));
    let mut kept = tail::size(history, kept_from);

    let mut clips = Vec::new();
    if clipped.is_some() {
        clips = clip::fresh(now, kept - (fits - usual_budget).max(fits / 2));
        kept -= now.saving(&clips);
    }
    if kept + SMALLEST_SUMMARY > fits {
        // A prompt or a block of thinking cannot be clipped, so it is summarised too.
        (kept_from, kept, clips) = (history.end(), Tokens(0), Vec::new());
    }

    let budget = usual_budget.min(fits - kept);
    let must_free = ledger.unscaled((params.room / 10).min(limit / 3)) + SUMMARY_WRAPPER;
    let affordable = replaced(now, kept_from) - must_free;
    // A summary that is much smaller than the one before it would lose more than the cut gains.
    let least = ledger.summary.clamp(budget / 2, budget).percent(80);
    let uncut = ledger.size().max(ledger.reported) - ledger.scaled(clipped.unwrap_or_default());
    // Without a cut, the clips would have to take much more of the fresh results. Then the cut is the lesser loss.
    let spares_fresh_results = clipped.is_some_and(|alone| alone > now.saving(&clips) + must_free);
    let is_urgent = uncut > params.ceiling() || spares_fresh_results;
    if kept_from <= ledger.start || (affordable < least && !is_urgent) {
        return None;
    }
    Cut { kept_from, budget: budget.min(affordable.max(least)), clips }.plan(now, rule, limit)
}

/// The last cut again, with the longer summary that the model's window now has room for.
pub fn for_larger_window(now: Situation) -> Option<Plan> {
    let Situation { history, ledger, params, .. } = now;
    let then = &history.last_cut()?.params;
    let has_grown =
        params.window > then.window && params.summary_tokens > then.summary_tokens.percent(WORTH_GROWING);
    if !has_grown || !params.auto_cut || !history.pending().is_empty() {
        return None;
    }
    let originals = Position::FIRST.until(ledger.start).filter_map(|at| history.glance(at));
    let limit = history.control().cut_at(params);
    let spare = ledger.unscaled(limit.percent(SPARE_AFTER_GROWING))
        - ledger.system
        - tail::size(history, ledger.start);
    let budget = full_budget(now).min(spare).min(originals.map(|message| message.tokens()).sum());
    let plan =
        Cut { kept_from: ledger.start, budget, clips: Vec::new() }.render(now, Rule::LargerWindow, limit)?;
    let grown = Tokens::of(plan.summary.as_deref()?);
    (grown > ledger.summary.percent(WORTH_GROWING)).then_some(plan)
}

/// `summaryTokens` as an estimate. The provider's ratio is mostly that of code and logs, while a summary is mostly
/// prose, which takes fewer tokens. So where the limit leaves room, the ratio takes a quarter of it at most.
fn full_budget(now: Situation) -> Tokens {
    let Situation { history, ledger, params, .. } = now;
    let affordable = ledger.unscaled(history.control().cut_at(params).percent(40));
    ledger.unscaled(params.summary_tokens).max(params.summary_tokens.percent(75).min(affordable))
}

/// The size of what a cut at `kept_from` takes out of the context.
fn replaced(now: Situation, kept_from: Position) -> Tokens {
    now.ledger.estimate() - now.ledger.system - tail::size(now.history, kept_from)
}

/// A new cut cancels a pending one along with its clips, so it must not keep what those were to shorten.
fn past_unwritten_clips(now: Situation) -> Position {
    let cuts = now.history.pending().iter().filter(|pending| pending.summary.is_some());
    let Some(clip) = cuts.flat_map(|cut| &cut.record.edits).max() else { return Position::FIRST };
    tail::boundaries(now.history, clip.next()).last().map_or(now.history.end(), |(at, _)| at)
}

impl Cut {
    /// The summary is no larger than what it replaces. There is no plan if it would be empty.
    fn plan(self, now: Situation, rule: Rule, limit: Tokens) -> Option<Plan> {
        let kept_from = self.kept_from.max(past_unwritten_clips(now));
        let budget = self.budget.min(replaced(now, kept_from));
        Self { kept_from, budget, ..self }.render(now, rule, limit)
    }

    fn render(self, now: Situation, rule: Rule, limit: Tokens) -> Option<Plan> {
        let Self { kept_from, budget, clips } = self;
        let summary = now.sections.render(now.history, now.params, kept_from, budget, Pointers::ByPosition);
        let kept = now.ledger.system + tail::size(now.history, kept_from) - now.saving(&clips);
        let why = now.why(rule, kept + Tokens::of(&summary) + SUMMARY_WRAPPER, limit);
        let summary = Some(summary).filter(|summary| !summary.is_empty())?;
        Some(Plan { edits: clips, kept_from: Some(kept_from), summary: Some(summary), why })
    }
}
