//! The size at which pifold would have cut, at each request.

use pifold_fold::{History, Params, Policy, Rule};
use pifold_session::{Branch, Tokens};

use crate::recorded::Recorded;
use crate::{Kind, Trace};

/// One for each request of `trace`: by `policy` if the branch was simulated, and else by its records. There is
/// none where pifold was not to cut, or where nothing says what its settings were.
pub fn all(branch: &Branch, trace: &Trace, policy: Option<&Policy>) -> Vec<Option<Tokens>> {
    let decisions = Recorded::on(branch);
    let witnesses = witnesses(&decisions);
    let mut policy = policy.cloned();
    let mut history = History::default();
    let mut requests = trace.requests.iter().peekable();
    let mut thresholds = Vec::new();
    for (index, slot) in branch.slots().iter().enumerate() {
        if slot.entry.message().is_some() && requests.next_if(|next| next.reply == slot.position).is_some() {
            let threshold = match &mut policy {
                Some(policy) if !policy.acts_unasked => None,
                Some(policy) => {
                    policy.model = Some(history.model().clone());
                    threshold(&history, &policy.params_for(&history))
                }
                None => recorded_params(&witnesses, index).and_then(|params| threshold(&history, params)),
            };
            thresholds.push(threshold);
        }
        history.push(slot.entry.clone());
    }
    thresholds
}

fn threshold(history: &History, params: &Params) -> Option<Tokens> {
    let control = history.control();
    (params.auto_cut && !control.is_off).then(|| control.cut_at(params))
}

/// The slot of a decision that tells of the settings, with its parameters. Somebody else's cut has none.
type Witness<'a> = (usize, Option<&'a Params>);

fn witnesses(decisions: &[Recorded]) -> Vec<Witness<'_>> {
    let mut witnesses = Vec::new();
    // With a cold cache, a record may hold a threshold that was lowered for that moment alone.
    let mut cold = Vec::new();
    for decision in decisions.iter().filter(|decision| decision.kind != Kind::BranchSummary) {
        let slot = decision.span.start;
        match decision.record() {
            Some(record) if Rule::named(&record.why.rule) == Some(Rule::ColdCache) => {
                cold.push((slot, Some(&record.params)));
            }
            Some(record) => witnesses.push((slot, Some(&record.params))),
            None if decision.kind == Kind::Cut => witnesses.push((slot, None)),
            None => {}
        }
    }
    if witnesses.is_empty() { cold } else { witnesses }
}

/// Those of the decision that a request led up to or, after the last, of that one.
fn recorded_params<'a>(witnesses: &[Witness<'a>], slot: usize) -> Option<&'a Params> {
    let next = witnesses.partition_point(|&(at, _)| at < slot);
    witnesses.get(next).or(witnesses.last())?.1
}
