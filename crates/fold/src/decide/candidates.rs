//! Which results may be pruned, and which are protected.

use pifold_session::{Position, Tokens};

use super::{Outputs, Situation, tail};
use crate::act::{Act, Effect};
use crate::purpose::Purpose;
use crate::{Command, RECALL_TOOL};

/// Files that tell the agent how to behave.
const GUIDES: [&str; 3] = ["AGENTS.md", "CLAUDE.md", "SKILL.md"];
/// A file counts as being edited for so many entries after its last change.
const WORKING_SET_ENTRIES: usize = 250;
/// While the agent edits files, one that it has read may be next for so many entries.
const UNUSED_READ_ENTRIES: usize = 20;
/// A result this long that still matters can shrink to its head and its tail.
const LONG: Tokens = Tokens(3000);

pub struct Candidate {
    pub position: Position,
    pub standing: Standing,
}

/// Why a result may go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// A later result shows the same thing anew.
    Superseded,
    /// The scorer says that it need not stay.
    Unneeded,
    /// Nothing speaks for it.
    Old,
    /// The scorer says that it must stay, but it is long.
    Needed,
}

/// The results that nothing protects, oldest first.
pub fn candidates(now: Situation, outputs: &mut Outputs) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    if !now.params.can_recall {
        return candidates;
    }
    outputs.catch_up(now);
    for position in outputs.worth_pruning(now) {
        if let Some(act) = now.history.acts(position).pop()
            && let Some(standing) = standing(now, &act, outputs)
            && !is_spared(now, &act)
        {
            candidates.push(Candidate { position, standing });
        }
    }
    if !candidates.is_empty() {
        let protected_from = protected_from(now);
        candidates.retain(|candidate| candidate.position < protected_from);
    }
    candidates
}

fn standing(now: Situation, act: &Act, outputs: &Outputs) -> Option<Standing> {
    if outputs.is_superseded(act.result_at) {
        return Some(Standing::Superseded);
    }
    let score = now.history.control().advised(act.result_at).and_then(|advised| advised.score);
    let must_stay = score.zip(now.params.keep_at_permille).map(|(score, bar)| score.keep_permille >= bar);
    match must_stay {
        Some(false) => Some(Standing::Unneeded),
        _ if is_in_working_set(now, act) => None,
        Some(true) => is_long(now, act.result_at).then_some(Standing::Needed),
        None => Some(Standing::Old),
    }
}

/// The start of the last `protectTokens` and the last `pruneAfterTurns` turns, moved back to a whole batch.
fn protected_from(now: Situation) -> Position {
    let Situation { history, ledger, params, .. } = now;
    let mut turns = 0;
    for (at, tail) in tail::boundaries(history, ledger.start) {
        turns += usize::from(tail::is_reply(history, at));
        if turns >= params.prune_after_turns && ledger.scaled(tail) >= params.protect_tokens {
            return at;
        }
    }
    ledger.start
}

pub fn is_long(now: Situation, position: Position) -> bool {
    now.history.tokens(position) >= LONG
}

/// Whether the result of `act` stays, however old and long it is.
pub fn is_spared(now: Situation, act: &Act) -> bool {
    let history = now.history;
    let is_guide = |path: &str| {
        let path = path.trim_matches(['"', '\'', ';']);
        GUIDES.iter().any(|guide| path.ends_with(guide)) || path.split('/').any(|folder| folder == "skills")
    };
    let prints_guide = |command: &str| command.contains("cat ") && command.split_whitespace().any(is_guide);
    history.is_edited(act.result_at)
        || !tail::is_text_result(history, act.result_at)
        || act.tool == RECALL_TOOL
        || act.persons_words().is_some()
        || matches!(act.purpose(), Some(Purpose::Propose(_) | Purpose::LoadSkill(_)))
        || history.control().exclude_tools(now.params).iter().any(|tool| tool == act.tool)
        || now.sections.unresolved.holds(act.result_at)
        || act.effect.paths().into_iter().any(is_guide)
        || matches!(act.effect, Effect::Run(command) if prints_guide(command))
}

/// Whether `act` shows the text of a file that the agent is editing, or may be about to.
fn is_in_working_set(now: Situation, act: &Act) -> bool {
    let Effect::Read { paths, .. } = &act.effect else { return false };
    // Pruning such a read saves little, and is the commonest cause of an edit that lacks its text.
    let is_asked_for = now.history.control().request == Some(Command::Prune);
    if !is_asked_for && paths.iter().any(|path| is_written_by_hand(path)) {
        return true;
    }
    let working = &now.sections.working;
    let age = |at: Position| now.history.end().index() - at.index();
    let is_being_edited =
        |path: &&str| working.last_change(path).is_some_and(|at| age(at) <= WORKING_SET_ENTRIES);
    (working.has_changes() && age(act.result_at) <= UNUSED_READ_ENTRIES) || paths.iter().any(is_being_edited)
}

/// Whether `path` is code or a document, which an agent reads in order to edit it, and not a log or data.
fn is_written_by_hand(path: &str) -> bool {
    const DATA: [&str; 10] = ["csv", "json", "jsonl", "lock", "log", "out", "output", "tsv", "txt", "xml"];
    let is_dependency = path.contains("node_modules/") || path.contains("site-packages/");
    path.rsplit_once('.').is_some_and(|(_, extension)| !DATA.contains(&extension)) && !is_dependency
}
