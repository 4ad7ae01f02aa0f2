//! The fold's state, which grows entry by entry.

use std::sync::Arc;

use pifold_session::{Body, Branch, Entry, EntryId, Outlined, Position, Tokens};

use crate::decide::{self, Outputs, Plan};
use crate::summary::{Pointers, Sections};
use crate::{Decision, History, Params, Record, Rule, Touched, Trigger, VERSION, Why};

/// A branch, and what has been gathered from it so far. What it answers depends on the entries alone, never
/// on how they arrived or on what it was asked before.
#[derive(Clone, Debug, Default)]
pub struct Fold {
    history: History,
    sections: Sections,
    outputs: Outputs,
    /// What `sections` was built under. A change to either forces a fresh pass.
    basis: (u64, Vec<String>),
}

impl Fold {
    /// The fold over a whole branch.
    pub fn of(branch: &Branch) -> Self {
        branch.slots().iter().map(|slot| slot.entry.clone()).collect()
    }

    /// Makes `entry` the leaf.
    pub fn push(&mut self, entry: Arc<Entry>) {
        self.history.push(entry);
    }

    /// Makes each entry of `batch` the leaf in turn, and lets go of the text of the outlines before them. So a
    /// branch of any length is folded with little of its text in memory. What a summary quotes is read again.
    #[doc(hidden)]
    pub fn push_outlines(&mut self, batch: Vec<Outlined>, params: &Params) {
        let start = self.history.end();
        for Outlined { entry, message, .. } in batch {
            self.history.push_outlined(entry, message);
        }
        // Each revision would start the sections over, so after the first they wait for the end.
        if self.history.revisions() == 0 {
            self.start_over_if_stale(params);
            self.sections.keep_up(&self.history, &params.skip_custom_types);
        }
        self.history.release_before(start);
    }

    /// Appends an entry as Pi would, though to no file.
    pub fn append(&mut self, body: Body) {
        let branch = self.history.branch();
        let timestamp = branch.leaf().map(|leaf| leaf.timestamp.clone()).unwrap_or_default();
        self.push(Arc::new(Entry::new(EntryId(format!("+{}", branch.slots().len())), timestamp, body)));
    }

    /// The branch, as the model sees it.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// The hash that a decision made now would record for the branch.
    pub fn prefix_hash(&mut self) -> pifold_session::ContentHash {
        self.history.prefix_hash()
    }

    /// Does now the work that the next summary would otherwise begin with.
    pub fn catch_up(&mut self, params: &Params) {
        self.start_over_if_stale(params);
        self.sections.catch_up(&self.history, &params.skip_custom_types);
    }

    fn start_over_if_stale(&mut self, params: &Params) {
        if self.basis.0 != self.history.revisions() || self.basis.1 != params.skip_custom_types {
            self.basis = (self.history.revisions(), params.skip_custom_types.clone());
            self.sections = Sections::default();
        }
    }

    /// The files that the branch has touched, newest first.
    pub fn files(&mut self, params: &Params) -> Vec<&Touched> {
        self.catch_up(params);
        self.sections.files.touched()
    }

    /// The first position of the longest tail within `keep` that parts no call from its result.
    pub fn tail_start(&self, keep: Tokens) -> Position {
        decide::tail_start(&self.history, Position::FIRST, keep)
    }

    /// The summary of what lies before `cut`. It is empty if there is nothing to say.
    pub fn summary(&mut self, cut: Position, params: &Params) -> String {
        self.render(cut.min(self.history.end()), params, Pointers::ByPosition)
    }

    /// The summary of the whole branch, to be read in another session: it points to entries by their hashes.
    pub fn summary_for_elsewhere(&mut self, params: &Params) -> String {
        self.catch_up(params);
        self.sections.render(
            &self.history,
            params,
            self.history.end(),
            params.summary_tokens,
            Pointers::ByHash,
        )
    }

    fn render(&mut self, cut: Position, params: &Params, pointers: Pointers) -> String {
        self.catch_up(params);
        let mut replaced = Tokens(0);
        for message in Position::FIRST.until(cut).filter_map(|at| self.history.visible(at)) {
            replaced += message.tokens();
            if replaced >= params.summary_tokens {
                break;
            }
        }
        self.sections.render(&self.history, params, cut, params.summary_tokens.min(replaced), pointers)
    }

    /// What to do about the context now, if anything.
    pub fn decide(&mut self, params: &Params, trigger: Trigger) -> Option<Decision> {
        self.catch_up(params);
        let plan = decide::decide(&self.history, &self.sections, &mut self.outputs, params, trigger)?;
        Some(self.seal(plan, params, trigger))
    }

    /// If [`Self::decide`] would cut, the first position that is kept and the summary. This makes no record, and so
    /// spares hashing the whole branch.
    #[doc(hidden)]
    pub fn preview_cut(&mut self, params: &Params, trigger: Trigger) -> Option<(Position, String)> {
        self.catch_up(params);
        let plan = decide::decide(&self.history, &self.sections, &mut self.outputs, params, trigger)?;
        plan.kept_from.zip(plan.summary)
    }

    /// The results that a model may be asked to recap, now that a turn has ended.
    pub fn to_recap(&mut self, params: &Params) -> Vec<Position> {
        self.catch_up(params);
        decide::to_recap(&self.history, &self.sections, params)
    }

    /// The results that a model may be asked to score, oldest first.
    pub fn to_score(&mut self, params: &Params) -> Vec<Position> {
        self.catch_up(params);
        decide::to_score(&self.history, &self.sections, &mut self.outputs, params)
    }

    /// The summary of a branch that the person is leaving, for a fold over just the entries that are left.
    pub fn leave(&mut self, params: &Params) -> Option<Decision> {
        // What was left has no working files that the agent should go on editing.
        let small = Params { summary_tokens: params.summary_tokens.min(Tokens(2000)), ..params.clone() };
        let summary = self.render(self.history.end(), &small, Pointers::ByHash);
        let before = self.history.ledger().unfolded;
        let rule = Rule::LeftBranch.words().to_owned();
        let why = Why { rule, before, after: Tokens::of(&summary), ..Why::default() };
        let plan = Plan { summary: Some(summary).filter(|text| !text.is_empty()), why, ..Plan::default() };
        plan.summary.is_some().then(|| self.seal(plan, params, Trigger::Branch))
    }

    fn seal(
        &mut self,
        Plan { edits, kept_from, summary, why }: Plan,
        params: &Params,
        trigger: Trigger,
    ) -> Decision {
        let record = Record {
            fold: VERSION,
            prefix: self.prefix_hash(),
            output: Record::hash_output(&edits, kept_from, summary.as_deref()),
            edits: edits.iter().map(|edit| edit.position).collect(),
            kept_from,
            trigger,
            params: params.clone(),
            why,
        };
        Decision { record, edits, summary }
    }
}

impl FromIterator<Arc<Entry>> for Fold {
    fn from_iter<I: IntoIterator<Item = Arc<Entry>>>(entries: I) -> Self {
        let mut fold = Self::default();
        entries.into_iter().for_each(|entry| fold.push(entry));
        fold
    }
}
