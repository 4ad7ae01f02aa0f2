//! Choosing old results to replace with recaps, in batches that repay the cache that they break.

use foldhash::HashSet;
use pifold_session::{Position, Role, Tokens};

use super::cut::saving;
use super::{Plan, Situation, recap, tail};
use crate::act::{Act, Effect, is_same_file};
use crate::file_text::without_paging_note;
use crate::{RECALL_TOOL, Replacement};

/// Files that tell the agent how to behave.
const GUIDES: [&str; 3] = ["AGENTS.md", "CLAUDE.md", "SKILL.md"];
/// A file counts as being edited for so many entries after its last change.
const WORKING_SET_ENTRIES: usize = 120;
/// A file that was read may be about to be edited for so many entries.
const UNUSED_READ_ENTRIES: usize = 40;

struct Candidate {
    position: Position,
    is_superseded: bool,
}

/// The batch that saves the most over `paybackTurns`, if any saves more than it costs.
pub fn if_it_pays(now: Situation) -> Option<Plan> {
    let Situation { history, ledger, params, .. } = now;
    let prune_at = params.prune_at_tokens;
    if ledger.size() < prune_at / 2 {
        return None;
    }
    let mut candidates = candidates(now);
    // Superseded results go first: they are pruned from half the size at which the others are.
    candidates.retain(|candidate| candidate.is_superseded || ledger.size() >= prune_at);

    // Everything after the first pruned result is written to the cache again, less what is fresh and so
    // would be written anyway.
    let cached_end = tail::fresh_start(history);
    let gain = |saved: Tokens, rewritten: Tokens| {
        let earned = saved * params.cache_read_permille * params.payback_turns;
        let cost = rewritten * params.cache_write_permille.saturating_sub(params.cache_read_permille);
        (earned >= cost && saved >= prune_at / 10).then(|| earned - cost)
    };
    let mut best: Option<(Tokens, usize)> = None;
    let (mut saved, mut suffix, mut counted_from) = (Tokens(0), Tokens(0), cached_end);
    for (index, candidate) in candidates.iter().enumerate().rev() {
        saved += history.tokens(candidate.position).percent(100 - recap::PERCENT_OF_ORIGINAL);
        suffix += history.tokens_between(candidate.position, counted_from);
        counted_from = candidate.position;
        best = best.max(gain(saved, suffix - saved).map(|gain| (gain, index)));
    }
    let plan = plan(now, &candidates[best?.1..], "the saving repays the cache")?;
    gain(saving(now, &plan.edits), plan.why.rewritten).map(|_| plan)
}

/// Everything that may be pruned, whatever it costs.
pub fn on_request(now: Situation) -> Option<Plan> {
    plan(now, &candidates(now), "asked for")
}

/// Writes back every pruned result that is still in the context.
pub fn reset(now: Situation) -> Option<Plan> {
    let history = now.history;
    let pruned = now.ledger.start.until(history.end()).filter(|&at| history.is_pruned(at));
    let edits: Vec<_> = pruned
        .filter_map(|position| {
            Some(Replacement { position, text: history.visible(position)?.prose().into_owned() })
        })
        .collect();
    let growth = edits.iter().map(|edit| Tokens::of(&edit.text) - history.tokens(edit.position)).sum();
    let why = now.why("asked to reset", now.ledger.estimate() + growth, Tokens(0));
    (!edits.is_empty()).then(|| Plan { edits, why, ..Plan::default() })
}

fn plan(now: Situation, batch: &[Candidate], rule: &str) -> Option<Plan> {
    let recap = |&Candidate { position, is_superseded }: &Candidate| {
        Some(Replacement { position, text: recap::recap(now, position, is_superseded)? })
    };
    let edits: Vec<Replacement> = batch.iter().filter_map(recap).collect();
    let saved = saving(now, &edits);
    let mut why = now.why(rule, now.ledger.estimate() - saved, now.params.prune_at_tokens);
    why.rewritten =
        now.history.tokens_between(edits.first()?.position, tail::fresh_start(now.history)) - saved;
    Some(Plan { edits, why, ..Plan::default() })
}

/// The results that nothing protects, oldest first.
fn candidates(now: Situation) -> Vec<Candidate> {
    let Situation { history, params, .. } = now;
    if !params.can_recall {
        return Vec::new();
    }
    let protected_from = protected_from(now);
    let mut later = Later::default();
    let mut candidates = Vec::new();
    for position in now.ledger.start.until(history.end()).rev() {
        let Some(act) = history.acts(position).pop() else { continue };
        let is_superseded = later.supersedes(&act);
        if position < protected_from
            && history.tokens(position).width() >= params.prune_min_chars
            && !is_protected(now, &act)
            && (is_superseded || !is_in_working_set(now, &act))
        {
            candidates.push(Candidate { position, is_superseded });
        }
        if !history.is_pruned(position) {
            later.add(&act);
        }
    }
    candidates.reverse();
    candidates
}

/// The start of the last `protectTokens` and the last `pruneAfterTurns` turns, moved back to a whole batch.
fn protected_from(now: Situation) -> Position {
    let Situation { history, ledger, params, .. } = now;
    let mut turns = 0;
    let far_enough = |&(at, tail): &(Position, Tokens)| {
        turns += usize::from(
            history.visible(at).is_some_and(|message| matches!(message.role, Role::Assistant(_))),
        );
        turns >= params.prune_after_turns && ledger.scaled(tail) >= params.protect_tokens
    };
    tail::boundaries(history, ledger.start).find(far_enough).map_or(ledger.start, |(at, _)| at)
}

fn is_protected(now: Situation, act: &Act) -> bool {
    let history = now.history;
    let excluded = history.control().exclude_tools.as_ref().unwrap_or(&now.params.exclude_tools);
    let is_guide =
        |path: &&str| path.contains("/skills/") || GUIDES.iter().any(|guide| path.ends_with(guide));
    let prints_guide =
        |command: &str| command.contains("cat ") && GUIDES.iter().any(|guide| command.contains(guide));
    history.is_edited(act.result_at)
        || history
            .visible(act.result_at)
            .is_none_or(|message| message.result().is_none() || message.images().next().is_some())
        || act.tool == RECALL_TOOL
        || excluded.iter().any(|tool| tool == act.tool)
        || now.sections.unresolved.holds(act.result_at)
        || act.effect.paths().iter().any(is_guide)
        || matches!(act.effect, Effect::Run(command) if prints_guide(command))
}

/// Whether `act` shows the text of a file that the agent is editing, or may be about to.
fn is_in_working_set(now: Situation, act: &Act) -> bool {
    let Effect::Read { paths, .. } = &act.effect else { return false };
    let age = |at: Position| now.history.end().index() - at.index();
    let is_being_edited =
        |path: &&str| now.sections.working.last_change(path).is_some_and(|at| age(at) <= WORKING_SET_ENTRIES);
    age(act.result_at) <= UNUSED_READ_ENTRIES || paths.iter().any(is_being_edited)
}

/// What the context shows after some point.
#[derive(Default)]
struct Later<'a> {
    commands: HashSet<&'a str>,
    /// Files, each with the lines that were read or written.
    lines: Vec<(&'a str, std::ops::Range<usize>)>,
}

impl<'a> Later<'a> {
    fn add(&mut self, act: &Act<'a>) {
        match act.effect {
            Effect::Run(command) => drop(self.commands.insert(command)),
            Effect::Write { path, .. } if !act.failed => self.lines.push((path, 0..usize::MAX)),
            _ => self.lines.extend(lines_read(act)),
        }
    }

    fn supersedes(&self, act: &Act) -> bool {
        if let Effect::Run(command) = act.effect {
            return self.commands.contains(command);
        }
        lines_read(act).is_some_and(|(path, read)| {
            let covers = |lines: &std::ops::Range<usize>| lines.start <= read.start && read.end <= lines.end;
            self.lines.iter().any(|(other, lines)| is_same_file(path, other) && covers(lines))
        })
    }
}

fn lines_read<'a>(act: &Act<'a>) -> Option<(&'a str, std::ops::Range<usize>)> {
    let Effect::Read { paths, first_line } = &act.effect else { return None };
    let (&[path], false) = (&paths[..], act.failed) else { return None };
    let (text, reaches_end) = without_paging_note(&act.output);
    Some((path, *first_line..if reaches_end { usize::MAX } else { first_line + text.lines().count() }))
}
