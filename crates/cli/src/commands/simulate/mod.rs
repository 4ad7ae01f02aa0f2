//! `pifold simulate`

mod comparison;
mod model;
mod text;

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::NonEmptyStringValueParser;
use pifold_fold::{Fold, Params, Policy};
use pifold_replay::{Event, Tariff, Trace, answered_by, simulate_pi_alone, simulate_under, text_only};
use pifold_session::Branch;
use pifold_settings::Config;
use serde_json::{Value, json};

use self::comparison::{Comparison, Figures};
use self::model::PriceList;
use super::Outcome;
use crate::gather;
use crate::source::{Point, Source};
use crate::terminal::{self, counted};
use crate::tuning::{Tuned, Tuning};

const EXAMPLES: &str = "\
Examples:
  pifold simulate ~/.pi/agent/sessions              What it would have saved on your history, and lost
  pifold simulate ~/.pi/agent/sessions --pi-alone   The same, for a history that pifold has cut already
  pifold simulate 019a --window 32768 --explain     Each cut and prune, with a small model
  pifold simulate 019a --set cutAtTokens=90000 --set prune=false
  pifold simulate 019a --model claude-opus-5-5 --prices 4,0.2,5 --window 1000000";

/// Estimate what pifold, or other settings, would have done to recorded sessions
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Files, folders of them, or stored sessions' ids or names [default: this project's latest]
    #[arg(value_name = "SESSION")]
    sessions: Vec<PathBuf>,
    #[command(flatten)]
    tuning: Tuning,
    /// Compare with Pi alone, and not with the recording
    #[arg(long)]
    pi_alone: bool,
    /// Send every request to this model, whose name sets the rules of its cache; implies --pi-alone
    #[arg(long, value_name = "ID", requires_all = ["prices", "window"], value_parser = NonEmptyStringValueParser::new())]
    model: Option<String>,
    /// Its dollars for a million tokens: of plain input, read from the cache, and written to it
    #[arg(long, value_name = "INPUT,READ,WRITE", requires = "model")]
    prices: Option<PriceList>,
    /// Send it the text alone: leave out the recorded token counts, thinking and pauses
    #[arg(long, requires = "model")]
    text_only: bool,
    #[command(flatten)]
    point: Point,
    /// List each cut and prune, with its reason in numbers
    #[arg(long)]
    explain: bool,
    /// Print only the sum of all the sessions
    #[arg(long, conflicts_with = "explain")]
    total: bool,
    /// Print JSON, a session a line
    #[arg(long)]
    json: bool,
}

/// One session, played again.
struct Simulation {
    policy: Policy,
    /// Those of the next decision.
    params: Params,
    comparison: Comparison,
    baseline: Trace,
    simulated: Trace,
}

impl Args {
    pub fn run(self, config: &Config) -> Result<Outcome> {
        let tuned = self.tuning.resolve(config)?;
        let is_many = gather::is_many(&self.sessions);
        let (mut comparisons, mut has_heading) = (Vec::new(), false);
        let count = gather::each(gather::named(config, &self.sessions), |source| {
            let simulation = self.simulate(&source.branch(&self.point)?, &tuned);
            let Simulation { params, comparison, baseline, simulated, .. } = &simulation;
            comparisons.push(*comparison);
            if self.total {
                return Ok(());
            }
            if self.json {
                return Ok(terminal::json(&session_as_json(&source, &simulation))?);
            }
            if !is_many {
                text::plots(comparison.labels(), [baseline, simulated], params)?;
            } else if comparison.baseline().totals != comparison.simulated.totals {
                if !has_heading {
                    text::list_heading()?;
                    has_heading = true;
                }
                text::list_line(comparison, &source.path.to_string_lossy())?;
            }
            if self.explain {
                text::decisions(simulated, params)?;
            }
            Ok(())
        })?;
        if !self.json {
            text::totals(
                &if is_many { counted(count.read, "session") } else { String::new() },
                &comparisons,
            )?;
        } else if self.total {
            let mut sum = Comparison::sum(&comparisons).to_json();
            sum["sessions"] = json!(count.read);
            terminal::json(&sum)?;
        }
        count.finish()?;
        Ok(Outcome::Success)
    }

    fn simulate(&self, recording: &Branch, tuned: &Tuned) -> Simulation {
        let (mut baseline, mut tariff) = (Trace::of(recording), Tariff::of(recording));
        let recorded = Figures::of(recording, &baseline, &tariff);

        let mut on_other_model = None;
        if let Some((name, prices)) = self.model.as_ref().zip(self.prices) {
            let moved = answered_by(recording, &prices.model(name));
            on_other_model = Some(if self.text_only { text_only(&moved) } else { moved });
            tariff = Tariff::flat(recording, prices.dollars_per_token());
        }
        let conversation = on_other_model.as_ref().unwrap_or(recording);
        let policy = tuned.policy(conversation);

        let mut pi_alone = None;
        if self.pi_alone || self.model.is_some() {
            let played = simulate_pi_alone(conversation, &policy.params);
            baseline = Trace::of(&played);
            let mut figures = Figures::of(&played, &baseline, &tariff);
            if figures.totals.cuts > 0 {
                figures.losses = None;
            }
            pi_alone = Some(figures);
        }

        let played = simulate_under(conversation, &policy);
        let simulated = Trace::of(&played);
        let comparison =
            Comparison { recorded, pi_alone, simulated: Figures::of(&played, &simulated, &tariff) };
        let params = policy.params_for(Fold::of(&played).history());
        Simulation { policy, params, comparison, baseline, simulated }
    }
}

fn session_as_json(source: &Source, simulation: &Simulation) -> Value {
    let Simulation { policy, params, comparison, simulated, .. } = simulation;
    let mut line = comparison.to_json();
    line["path"] = json!(source.path.to_string_lossy());
    line["session"] = json!(source.session.header().map(|header| &header.id));
    line["model"] = json!(policy.model);
    line["window"] = json!(params.window);
    line["cutAtTokens"] = json!(params.cut_at_tokens);
    line["decisions"] = simulated.events().iter().filter_map(decision_as_json).collect();
    line
}

/// `event`, if it is pifold's.
fn decision_as_json(event: &Event) -> Option<Value> {
    Some(json!({
        "kind": event.kind,
        "after": event.after,
        "reason": event.why.as_ref()?.rule,
        "tokensBefore": event.from,
        "tokensAfter": event.to,
        "edits": event.edits,
    }))
}
