//! Planning a cut: how much to keep, how much to say of the rest, and what to clip so that it fits.

use pifold_session::{Position, Tokens};

use super::{Plan, Situation, recap, tail};
use crate::Replacement;
use crate::summary::Pointers;

/// A tail shorter than this is not worth keeping on its own.
const TINY_TAIL: Tokens = Tokens(400);
/// A clip leaves at least this much of a result.
const SMALLEST_CLIP: Tokens = Tokens(250);
const SMALLEST_SUMMARY: Tokens = Tokens(200);

/// Whether the hook that asks can write edits as well as a cut.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Clipping {
    Allowed,
    Impossible,
}

/// The cut that the person asked for, which keeps the last `prompts` prompts if they said how many.
pub fn on_request(now: Situation, prompts: Option<usize>) -> Option<Plan> {
    let (history, start) = (now.history, now.ledger.start);
    let usual =
        || tail::tail_start(history, start.next(), now.params.keep_tokens.min(now.ledger.messages / 2));
    let kept_from = match prompts {
        None => usual(),
        Some(0) => history.end(),
        Some(count) => {
            let starts: Vec<_> = tail::boundaries(history, start.next())
                .filter(|&(at, _)| tail::is_prompt(history, at))
                .collect();
            let enough = starts.iter().skip(count - 1).find(|&&(_, tail)| tail >= TINY_TAIL);
            enough.or(starts.last()).map_or_else(usual, |&(at, _)| at)
        }
    };
    let kept_from = kept_from.min(tail::fresh_start(history).max(start.next()));
    let budget = now.ledger.unscaled(now.params.summary_tokens).min(replaced(now, kept_from).percent(90));
    summarise(now, kept_from, budget, Vec::new(), "asked for", Tokens(0))
}

/// The provider has shown that the context is too large, whatever the estimate says: at least halve it.
pub fn after_overflow(now: Situation) -> Option<Plan> {
    let ledger = now.ledger;
    let allowed =
        ((ledger.summary + ledger.messages) / 2).min(ledger.unscaled(now.params.room) - ledger.system);
    let keep = ledger.unscaled(now.params.keep_tokens).min(allowed / 3);
    let fresh = tail::fresh_start(now.history);
    let mut kept_from = tail::tail_start(now.history, ledger.start.next(), keep);
    if now.history.tokens_between(fresh, now.history.end()) <= allowed.percent(70) {
        kept_from = kept_from.min(fresh);
    }
    let kept = now.history.tokens_between(kept_from, now.history.end());
    let budget = ledger.unscaled(now.params.summary_tokens).min(allowed - kept).max(SMALLEST_SUMMARY);
    summarise(now, kept_from, budget, Vec::new(), "the provider refused the request", now.params.window)
}

/// A cut that frees a tenth of the room or more, or else the clips that make the next request fit.
pub fn to_make_room(now: Situation, rule: &str, limit: Tokens, clipping: Clipping) -> Option<Plan> {
    let Situation { history, ledger, params, .. } = now;
    let fits = ledger.unscaled(params.ceiling()) - ledger.system;
    let usual_budget = ledger.unscaled(params.summary_tokens.min(limit / 2));
    let least_budget = (usual_budget / 2).min(fits / 4);
    let fresh = tail::fresh_start(history);
    let keep = ledger.unscaled(params.keep_tokens.min(limit / 3));
    let mut kept_from = tail::tail_start(history, ledger.start.next(), keep).min(fresh);
    let tail_from = |start| history.tokens_between(start, history.end());

    let mut clips = Vec::new();
    let mut kept = tail_from(kept_from);
    if clipping == Clipping::Allowed {
        let one_may_have = ledger.unscaled(params.room);
        clips = clip_fresh(now, kept - (fits - usual_budget).max(fits / 2), one_may_have);
        kept -= saving(now, &clips);
    }
    if kept + least_budget > fits {
        // A prompt or a block of thinking cannot be clipped, so it is summarised too.
        (kept_from, kept, clips) = (history.end(), Tokens(0), Vec::new());
    }

    let must_free = ledger.unscaled(params.room / 10).min(ledger.unscaled(limit) / 4);
    let is_urgent = ledger.size().max(ledger.reported) > params.ceiling();
    let affordable = replaced(now, kept_from) - if is_urgent { Tokens(0) } else { must_free };
    // A summary that is much smaller than the one before it would lose more than the cut gains.
    let budget = usual_budget.min(affordable).min(fits - kept);
    let is_worthwhile =
        kept_from > ledger.start && (is_urgent || budget >= usual_budget.percent(80).min(fits - kept));
    let cut = is_worthwhile.then(|| summarise(now, kept_from, budget, clips, rule, limit)).flatten();
    cut.or_else(|| (clipping == Clipping::Allowed).then(|| clip_alone(now)).flatten())
}

/// Clips fresh results that cannot fit, with no cut.
pub fn clip_alone(now: Situation) -> Option<Plan> {
    let (ledger, params) = (now.ledger, now.params);
    let excess = ledger.estimate() - ledger.unscaled(params.ceiling());
    let edits = clip_fresh(now, excess, ledger.unscaled(params.room));
    let after = ledger.estimate() - saving(now, &edits);
    let why = now.why("a fresh result cannot fit", after, params.ceiling());
    (!edits.is_empty()).then(|| Plan { edits, why, ..Plan::default() })
}

/// Clips the largest fresh results to one size, so that they shrink by `excess` and none is over `limit`.
fn clip_fresh(now: Situation, excess: Tokens, limit: Tokens) -> Vec<Replacement> {
    let history = now.history;
    let is_text_result = |&at: &Position| {
        history
            .visible(at)
            .is_some_and(|message| message.result().is_some() && message.images().next().is_none())
    };
    let fresh = tail::fresh_start(history).until(history.end());
    let results: Vec<Position> = fresh.filter(is_text_result).filter(|&at| !history.is_edited(at)).collect();
    let largest = results.iter().map(|&at| history.tokens(at)).max().unwrap_or_default();
    let mut size = if largest > limit { limit / 2 } else { largest };
    while size > SMALLEST_CLIP && results.iter().map(|&at| history.tokens(at) - size).sum::<Tokens>() < excess
    {
        size = size.percent(90);
    }
    let too_large = results.into_iter().filter(|&at| history.tokens(at) > size);
    too_large
        .filter_map(|position| Some(Replacement { position, text: recap::clip(history, position, size)? }))
        .collect()
}

pub(super) fn saving(now: Situation, edits: &[Replacement]) -> Tokens {
    edits.iter().map(|edit| now.history.tokens(edit.position) - Tokens::of(&edit.text)).sum()
}

/// The size of what a cut at `kept_from` takes out of the context.
fn replaced(now: Situation, kept_from: Position) -> Tokens {
    now.ledger.summary + now.history.tokens_between(now.ledger.start, kept_from)
}

fn summarise(
    now: Situation,
    kept_from: Position,
    budget: Tokens,
    edits: Vec<Replacement>,
    rule: &str,
    limit: Tokens,
) -> Option<Plan> {
    let kept_from = kept_from.min(now.history.end());
    let budget = budget.min(replaced(now, kept_from));
    let summary = now.sections.render(now.history, now.params, kept_from, budget, Pointers::ByPosition);
    let after = now.ledger.estimate() + Tokens::of(&summary) - replaced(now, kept_from) - saving(now, &edits);
    let why = now.why(rule, after, limit);
    (!summary.is_empty()).then_some(Plan { edits, kept_from: Some(kept_from), summary: Some(summary), why })
}
