//! Answering Pi's hooks from the fold.

mod draft;
mod outlook;

use pifold_fold::{Command, Decision, Fold, Note, Params, Trigger};
use pifold_session::{EntryId, Tokens};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::draft::Draft;
pub(crate) use self::outlook::Outlook;
use crate::advise::{self, Questions};
use crate::daemon::Daemon;
use crate::live::Live;
use crate::protocol::Caller;
use crate::{Error, Settings};

/// A hook has fired.
#[derive(Debug, Serialize, Deserialize)]
pub struct Decide {
    caller: Caller,
    trigger: Trigger,
    /// The words after `/compact`.
    #[serde(default)]
    focus: String,
}

/// The person leaves the caller's branch.
#[derive(Debug, Serialize, Deserialize)]
pub struct Leave {
    caller: Caller,
    /// The leaf of the branch that they go to, unless that is empty.
    onto: Option<EntryId>,
    #[serde(default)]
    focus: String,
}

/// What the extension is to do.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Answer {
    /// Entries for Pi to write.
    drafts: Vec<Draft>,
    /// Edits and cuts to show in this request, which Pi has not written yet.
    shown: Vec<Draft>,
    /// The decisions behind `drafts`.
    made: Vec<Made>,
    /// Pi should compact in its own way.
    is_left_to_pi: bool,
    /// What to ask the advisors.
    questions: Option<Questions>,
    outlook: Outlook,
    notices: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Made {
    is_cut: bool,
    edits: usize,
    rule: String,
    before: Tokens,
    after: Tokens,
}

/// Reads a session ahead of its first hook.
pub(crate) fn open(daemon: &Daemon, caller: &Caller) -> Result<Answer, Error> {
    answer(daemon, caller, |fold, _, params| {
        fold.catch_up(params);
        fold.prefix_hash();
        Action::Write(Vec::new())
    })
}

pub(crate) fn decide(daemon: &Daemon, Decide { caller, trigger, focus }: &Decide) -> Result<Answer, Error> {
    let mut questions = None;
    let answer = answer(daemon, caller, |fold, settings, params| {
        let params = Params { focus: focus.clone(), ..params.clone() };
        let was_asked = fold.history().control().request.is_some();
        let is_active = was_asked || !settings.skips(caller);
        let pending = fold.history().pending().to_vec();
        match trigger {
            Trigger::Request => {
                Action::Show(Vec::from_iter(is_active.then(|| fold.decide(&params, *trigger)).flatten()))
            }
            Trigger::Turn | Trigger::RunEnd if pending.is_empty() && is_active => {
                let decisions = Vec::from_iter(fold.decide(&params, *trigger));
                questions = advise::questions(fold, settings, &params, &decisions);
                Action::Write(decisions)
            }
            Trigger::Turn | Trigger::RunEnd => Action::Write(pending),
            _ => {
                let is_allowed = caller.auto_compact || *trigger == Trigger::Manual;
                let is_ours = is_allowed && settings.override_default_compaction && !settings.skips(caller);
                compaction(fold, &params, *trigger, is_ours)
            }
        }
    })?;
    Ok(Answer { questions, ..answer })
}

enum Action {
    /// Have Pi write these decisions' entries.
    Write(Vec<Decision>),
    /// Show what is pending, and note these new decisions too.
    Show(Vec<Decision>),
    LeaveToPi,
}

/// Pi is about to compact, and takes one cut and nothing else. With none, the extension cancels.
fn compaction(fold: &mut Fold, params: &Params, trigger: Trigger, is_ours: bool) -> Action {
    let history = fold.history();
    let was_asked = matches!(history.control().request, Some(Command::Cut { .. }));
    let has_pending = !history.pending().is_empty();
    let pending_cut = match history.pending() {
        [only] if only.edits.is_empty() => vec![only.clone()],
        _ => Vec::new(),
    };
    // Pi's count knows nothing of what is pending.
    if trigger == Trigger::Threshold && has_pending {
        return Action::Write(pending_cut);
    }
    if !was_asked && (!is_ours || history.has_provider_checkpoint()) {
        return Action::LeaveToPi;
    }
    match fold.decide(params, trigger) {
        Some(cut) => Action::Write(vec![cut]),
        None if trigger == Trigger::Overflow => Action::LeaveToPi,
        None => Action::Write(pending_cut),
    }
}

fn answer(
    daemon: &Daemon,
    caller: &Caller,
    choose: impl FnOnce(&mut Fold, &Settings, &Params) -> Action,
) -> Result<Answer, Error> {
    caller.file.iter().for_each(|file| daemon.intake.report(file));
    let settings = daemon.settings();
    let params = settings.params_for(caller);
    daemon.live.with(caller, |Live { fold, .. }| {
        let action = choose(fold, &settings, &params);
        let history = fold.history();
        let entries = |decision: &Decision| decision.bodies(history.branch());
        let (decisions, drafts, shown) = match &action {
            Action::Write(all) => (&all[..], all.iter().flat_map(entries).collect(), Vec::new()),
            Action::Show(new) => {
                let notes = new.iter().map(|decision| Note::Pending(decision.clone()).to_body());
                (
                    new.as_slice(),
                    notes.collect(),
                    history.pending().iter().chain(new).flat_map(entries).collect(),
                )
            }
            Action::LeaveToPi => (&[][..], Vec::new(), Vec::new()),
        };
        Answer {
            drafts: drafts.into_iter().filter_map(Draft::of).collect(),
            shown: shown.into_iter().filter_map(Draft::of).collect(),
            made: decisions.iter().map(Made::of).collect(),
            is_left_to_pi: matches!(action, Action::LeaveToPi),
            questions: None,
            outlook: Outlook::of(history, &params, decisions),
            notices: daemon.notices(),
        }
    })
}

impl Made {
    fn of(decision: &Decision) -> Self {
        let why = &decision.record.why;
        let (is_cut, edits) = (decision.summary.is_some(), decision.edits.len());
        Self { is_cut, edits, rule: why.rule.clone(), before: why.before, after: why.after }
    }
}

/// The branch summary, or `None` to leave it to Pi.
pub(crate) fn leave(daemon: &Daemon, Leave { caller, onto, focus }: &Leave) -> Result<Option<Value>, Error> {
    let settings = daemon.settings();
    if !settings.override_default_compaction || settings.skips(caller) {
        return Ok(None);
    }
    let params = Params { focus: focus.clone(), ..settings.params_for(caller) };
    daemon.live.with(caller, |Live { session, fold, .. }| {
        let onto =
            onto.as_ref().and_then(|id| session.get(id)).map(|leaf| session.branch(leaf)).unwrap_or_default();
        let left = fold.history().branch().slots().iter().filter(|slot| onto.slot(&slot.entry.id).is_none());
        // An empty summary has Pi write no entry, and call no model.
        Some(match left.map(|slot| slot.entry.clone()).collect::<Fold>().leave(&params) {
            Some(decision) => json!({ "summary": decision.summary, "details": decision.record.to_details() }),
            None => json!({ "summary": "" }),
        })
    })
}

pub(crate) fn diff(daemon: &Daemon, caller: &Caller) -> Result<Option<String>, Error> {
    let brief =
        daemon.live.with(caller, |live| pifold_replay::last_cut_diff(live.fold.history().branch()))?;
    let whole = caller.file.as_ref().map(|_| format!("\nTo see all of it: pifold diff {}", caller.id));
    Ok(brief.map(|brief| brief + &whole.unwrap_or_default()))
}
