//! Bills in dollars, and what pifold took off them.

use pifold_fold::{Params, Policy};
use pifold_session::{Branch, Position};

use crate::models::Models;
use crate::trace::reply;
use crate::{Trace, last_params, simulate_under};

/// What a token of plain input cost at each reply of a branch, as its recorded bills show.
#[derive(Clone, Debug)]
pub struct Tariff {
    dollars_per_token: Vec<Option<f64>>,
}

/// How much less one request cost than it would have without pifold. It is negative where a prune or a cut had
/// the cache written anew.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Saving {
    /// The reply to that request.
    pub reply: Position,
    /// In tokens that were not sent.
    pub tokens: i64,
    /// In dollars, or 0 where the session records no price.
    pub dollars: f64,
}

impl Tariff {
    /// That of a recorded branch. It holds for any simulation of that branch too.
    pub fn of(recorded: &Branch) -> Self {
        let models = Models::of(recorded);
        let rate = |at| models.input_dollars(reply(recorded.at(at)?.message()?)?);
        Self { dollars_per_token: Position::FIRST.until(recorded.end()).map(rate).collect() }
    }

    /// One price for all the requests of `branch`.
    #[doc(hidden)]
    pub fn flat(branch: &Branch, dollars_per_token: f64) -> Self {
        Self { dollars_per_token: vec![Some(dollars_per_token); branch.end().index()] }
    }

    /// [`Totals::billed`](crate::Totals::billed) in dollars, for the models that have a price. `None` if none has.
    pub fn dollars(&self, trace: &Trace) -> Option<f64> {
        let (mut dollars, mut last_rate) = (0.0, None);
        for request in &trace.requests {
            if let Some(rate) = self.at(request.reply) {
                dollars += request.billed.0 as f64 * rate;
                last_rate = Some(rate);
            }
        }
        Some(dollars + trace.summarised.0 as f64 * last_rate?)
    }

    fn at(&self, reply: Position) -> Option<f64> {
        *self.dollars_per_token.get(reply.index())?
    }
}

/// An estimate for each request since pifold first cut or pruned `recorded`.
///
/// The comparison is with the same conversation, never pruned, and cut only once it fills the window, as Pi does.
/// Those cuts are counted as free, though Pi pays a model for each.
pub fn savings(recorded: &Branch) -> Vec<Saving> {
    let Some(Params { window, room, .. }) = last_params(recorded) else { return Vec::new() };
    let with = Trace::of(recorded);
    let Some(first) = with.events().iter().find(|event| event.why.is_some()) else { return Vec::new() };
    let params = Params {
        prune: false,
        auto_cut: false,
        ..Params::cutting_at(window, window - room, Some(100), None)
    };
    let mut policy = Policy::new(params);
    policy.acts_unasked = false;
    let without = Trace::of(&simulate_under(recorded, &policy));

    let tariff = Tariff::of(recorded);
    let mut savings = Vec::new();
    for (with, without) in with.requests.iter().zip(&without.requests).skip(first.turn) {
        let billed = without.billed.0 as f64 - with.billed.0 as f64;
        savings.push(Saving {
            reply: with.reply,
            tokens: without.size.0.cast_signed() - with.size.0.cast_signed(),
            dollars: billed * tariff.at(with.reply).unwrap_or_default(),
        });
    }
    savings
}
