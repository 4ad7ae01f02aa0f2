//! The figures of a session, or of many, as recorded and as simulated.

use pifold_replay::{Losses, Tariff, Totals, Trace};
use pifold_session::Branch;
use serde::Serialize;
use serde_json::{Value, json};

/// One way that the sessions went, or would have gone.
#[derive(Clone, Copy, Serialize)]
pub struct Figures {
    #[serde(flatten)]
    pub totals: Totals,
    /// Unknown where Pi alone would have cut, since a model writes that summary.
    #[serde(flatten)]
    pub losses: Option<Losses>,
    /// Of the sessions that have prices.
    #[serde(skip)]
    pub dollars: Option<f64>,
}

impl Figures {
    pub fn of(branch: &Branch, trace: &Trace, tariff: &Tariff) -> Self {
        Self { totals: trace.totals(), losses: Some(Losses::of(branch)), dollars: tariff.dollars(trace) }
    }

    fn sum(all: impl Iterator<Item = Self> + Clone) -> Self {
        Self {
            totals: all.clone().map(|each| each.totals).sum(),
            losses: all.clone().map(|each| each.losses).sum(),
            dollars: all.filter_map(|each| each.dollars).reduce(|sum, dollars| sum + dollars),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Comparison {
    pub recorded: Figures,
    /// If it was asked for.
    pub pi_alone: Option<Figures>,
    pub simulated: Figures,
}

impl Comparison {
    pub fn sum(all: &[Self]) -> Self {
        let pi_alone: Option<Vec<Figures>> = all.iter().map(|each| each.pi_alone).collect();
        Self {
            recorded: Figures::sum(all.iter().map(|each| each.recorded)),
            pi_alone: pi_alone.map(|all| Figures::sum(all.into_iter())),
            simulated: Figures::sum(all.iter().map(|each| each.simulated)),
        }
    }

    /// What the simulation is set against.
    pub fn baseline(&self) -> Figures {
        self.pi_alone.unwrap_or(self.recorded)
    }

    /// The names of the baseline and of the simulation.
    pub fn labels(&self) -> [&'static str; 2] {
        if self.pi_alone.is_some() { ["Pi alone", "pifold"] } else { ["recorded", "simulated"] }
    }

    pub fn to_json(self) -> Value {
        json!({
            "isEstimate": true,
            "recorded": self.recorded,
            "piAlone": self.pi_alone,
            "simulated": self.simulated,
            "recordedDollars": self.recorded.dollars,
            "piAloneDollars": self.pi_alone.and_then(|figures| figures.dollars),
            "simulatedDollars": self.simulated.dollars,
        })
    }
}
