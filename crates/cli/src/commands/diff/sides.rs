//! Which two summaries the arguments stand for.

use std::num::NonZeroUsize;

use anyhow::{Context, Result, ensure};
use pifold_fold::{Fold, Params};
use pifold_replay::{Cut, Side, last_params};
use pifold_session::Branch;
use pifold_settings::Config;

use super::Args;
use crate::source::{Point, Source};
use crate::terminal::counted;
use crate::tuning::Tuned;

const NO_CUT: &str = "this branch has no cut; `pifold cut` prints what one would say, and `pifold diff --set` \
                      how a setting would change that";

/// A branch, with its cuts.
struct NamedBranch {
    /// What tells it from the other side's, if that is another.
    name: String,
    branch: Branch,
    cuts: Vec<Cut>,
}

impl Args {
    pub(super) fn sides(&self, config: &Config) -> Result<[Side; 2]> {
        ensure!(
            self.cut.len() <= 2 && self.leaf.len() <= 2,
            "a diff has two sides: give --cut or --leaf at most twice"
        );
        let has_two_branches = self.other.is_some() || self.leaf.len() == 2;
        let is_tuned = self.tuning.is_given() || !self.old_set.is_empty();
        let has_two_places = has_two_branches || self.cut.len() == 2;
        ensure!(
            !(self.fold && has_two_places),
            "--fold takes one cut: give one session, and --cut or --leaf once"
        );

        let source = Source::open_or_latest(config, self.session.as_deref())?;
        let other = self.other.as_ref().map(|other| Source::open(config, other)).transpose()?;
        let old = self.named_branch(&source, self.leaf.first())?;
        let new = self.named_branch(other.as_ref().unwrap_or(&source), self.leaf.last())?;
        let (old_cut, new_cut) = (self.cut.first().copied(), self.cut.last().copied());

        if self.fold {
            let cut = new.cut(new_cut)?;
            let tuned = self.tuning.resolve(config)?;
            let params = match &cut.record {
                Some(record) if !is_tuned => record.params.clone(),
                _ => new.params(Some(cut), &tuned),
            };
            let label = format!("pifold's summary of the same entries{}", tuned.label);
            return Ok([cut.side(), Side { label, text: cut.refold(&new.branch, &params) }]);
        }
        if has_two_branches && self.cut.is_empty() {
            let [old_tuned, new_tuned] = self.tuning.resolve_against(&self.old_set, config)?;
            return Ok([old.folded(None, &old_tuned), new.folded(None, &new_tuned)]);
        }
        if is_tuned {
            let [old_tuned, new_tuned] = self.tuning.resolve_against(&self.old_set, config)?;
            return Ok([
                old.folded(old.cut_if_any(old_cut)?, &old_tuned),
                new.folded(new.cut_if_any(new_cut)?, &new_tuned),
            ]);
        }
        let cut = new.cut(new_cut)?;
        let before = if has_two_places { Some(old.cut(old_cut)?) } else { old.cuts[..cut.number - 1].last() };
        Ok([before.map_or_else(Side::nothing, |before| old.named(before.side())), new.named(cut.side())])
    }

    fn named_branch(&self, source: &Source, leaf: Option<&String>) -> Result<NamedBranch> {
        let branch = source.branch(&Point { leaf: leaf.cloned(), at: None })?;
        let mut name = String::new();
        if self.other.is_some() {
            name += &format!("{}: ", source.path.display());
        }
        if let Some(leaf) = leaf
            && self.leaf.len() == 2
        {
            name += &format!("branch {leaf}: ");
        }
        Ok(NamedBranch { name, cuts: Cut::all(&branch), branch })
    }
}

impl NamedBranch {
    /// The cut with this number, or else the last.
    fn cut(&self, number: Option<NonZeroUsize>) -> Result<&Cut> {
        self.cut_if_any(number)?.with_context(|| format!("{}{NO_CUT}", self.name))
    }

    fn cut_if_any(&self, number: Option<NonZeroUsize>) -> Result<Option<&Cut>> {
        let Some(number) = number else { return Ok(self.cuts.last()) };
        let (name, cuts) = (&self.name, counted(self.cuts.len(), "cut"));
        let cut = self.cuts.get(number.get() - 1);
        cut.with_context(|| format!("{name}there is no cut {number}: the branch has {cuts}")).map(Some)
    }

    fn params(&self, cut: Option<&Cut>, tuned: &Tuned) -> Params {
        match cut.and_then(|cut| cut.record.as_ref()) {
            Some(record) => {
                Params { focus: record.params.focus.clone(), ..tuned.params(Some(&record.params)) }
            }
            None => tuned.params(last_params(&self.branch).as_ref()),
        }
    }

    /// What the fold gives in the place of `cut`, or else for the whole branch.
    fn folded(&self, cut: Option<&Cut>, tuned: &Tuned) -> Side {
        let (params, end) = (self.params(cut, tuned), self.branch.end());
        let (what, text) = match cut {
            Some(cut) => (format!("at cut {}", cut.number), cut.refold(&self.branch, &params)),
            None => (format!("of all {} entries", end.index()), Fold::of(&self.branch).summary(end, &params)),
        };
        self.named(Side { label: format!("pifold's summary {what}{}", tuned.label), text })
    }

    fn named(&self, side: Side) -> Side {
        Side { label: format!("{}{}", self.name, side.label), ..side }
    }
}
