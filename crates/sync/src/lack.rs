//! What a store has, and a remote lacks.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use pifold_settings::Exclusions;
use pifold_store::exchange::{Extent, Held, HeldFile, Label, Notice, Offset, SharedId, Topic};

use crate::exclusion::is_excluded;
use crate::ledger::Ledger;
use crate::name::PackName;
use crate::pack::Flaw;
use crate::summary::{FileSummary, Refusal};
use crate::vectors::{Embedded, Model, Vectors};

/// Whoever has it sends it, whichever machine it came from. So a remote is whole again after a loss.
#[derive(Default)]
pub(crate) struct Lack {
    pub notices: Vec<Notice>,
    pub doubts: Vec<PackName>,
    pub files: VecDeque<FileLack>,
    pub vectors: VecDeque<(Model, SharedId, Embedded)>,
}

pub(crate) struct FileLack {
    pub label: Label,
    /// There are none if only the label is new.
    pub gaps: VecDeque<Gap>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Gap {
    pub generation: u32,
    pub start: Offset,
    pub end_bytes: u64,
}

impl Lack {
    pub fn of(ledger: &Ledger, held: &Held, exclusions: &Exclusions, vectors: &dyn Vectors) -> Self {
        let mut lack = Self { notices: notices(ledger, held), doubts: doubts(ledger), ..Self::default() };
        let mut shares = BTreeMap::<SharedId, Vec<&FileSummary>>::new();
        for file in ledger.packs.values().flat_map(|summary| &summary.files) {
            shares.entry(file.id).or_default().push(file);
        }
        let model = vectors.model();
        let mut embedded = BTreeMap::<SharedId, Vec<&Embedded>>::new();
        for provenance in ledger.packs.values().flat_map(|summary| &summary.vectors).map(|it| &it.provenance)
        {
            if model.as_ref().is_some_and(|model| model.fingerprint == provenance.model.fingerprint) {
                embedded.entry(provenance.file).or_default().push(&provenance.embedded);
            }
        }

        let mut files = Vec::from_iter(held.files.values());
        files.sort_by_key(|file| file.first_frame);
        for file in files {
            let id = file.label.id;
            let of_file = file_lack(file, &shares.remove(&id).unwrap_or_default());
            let (mut of_vectors, there) = (Vec::new(), embedded.remove(&id).unwrap_or_default());
            if let Some(model) = &model {
                for here in vectors.embedded(file.file) {
                    of_vectors.extend(
                        unshared_lines(&here, &there).into_iter().map(|lines| (model.clone(), id, lines)),
                    );
                }
            }
            if (of_file.is_some() || !of_vectors.is_empty()) && !is_excluded(&file.label, exclusions) {
                lack.files.extend(of_file);
                lack.vectors.extend(of_vectors);
            }
        }
        lack
    }

    pub fn is_empty(&self) -> bool {
        self.notices.is_empty() && self.doubts.is_empty() && self.files.is_empty() && self.vectors.is_empty()
    }

    /// The size of the lines.
    pub fn bytes(&self) -> u64 {
        self.files.iter().flat_map(|file| &file.gaps).map(|gap| gap.end_bytes - gap.start.bytes).sum()
    }
}

fn notices(ledger: &Ledger, held: &Held) -> Vec<Notice> {
    let mut ranks = BTreeMap::<Topic, u64>::new();
    for &(topic, rank) in ledger.packs.values().flat_map(|summary| &summary.notices) {
        let highest = ranks.entry(topic).or_default();
        *highest = rank.max(*highest);
    }
    let is_lacking = |notice: &&Notice| ranks.get(&notice.topic()).is_none_or(|&rank| rank < notice.rank());
    held.notices.values().filter(is_lacking).cloned().collect()
}

fn doubts(ledger: &Ledger) -> Vec<PackName> {
    let voiced = BTreeSet::from_iter(ledger.packs.values().flat_map(|summary| &summary.doubts));
    let damaged =
        ledger.flawed.iter().filter(|(_, flawed)| flawed.flaw == Flaw::Damaged).map(|(name, _)| *name);
    damaged.filter(|name| !voiced.contains(name)).collect()
}

fn file_lack(file: &HeldFile, shares: &[&FileSummary]) -> Option<FileLack> {
    // Lines that go on from another version than the remote's would only spread the quarrel.
    if shares.iter().any(|share| share.refusal == Some(Refusal::Contradiction)) {
        return None;
    }
    let mut extents = Vec::from_iter(shares.iter().flat_map(|share| &share.extents).copied());
    extents.sort();
    let gaps = VecDeque::from_iter(file.generations.iter().flat_map(|here| gaps(here, &extents)));
    let has_label = shares.iter().any(|share| share.revision >= file.label.revision)
        && shares.iter().any(|share| share.project_revision >= file.label.project_revision());
    if has_label && gaps.is_empty() { None } else { Some(FileLack { label: file.label.clone(), gaps }) }
}

/// What `here` has and none of the sorted extents `there` has.
fn gaps(here: &Extent, there: &[Extent]) -> Vec<Gap> {
    let generation = here.generation;
    let (mut gaps, mut start, mut reach_bytes) = (Vec::new(), Offset::default(), 0);
    for extent in there.iter().filter(|extent| extent.generation == generation) {
        let end_bytes = extent.start.bytes.min(here.reach_bytes());
        if end_bytes > reach_bytes {
            gaps.push(Gap { generation, start, end_bytes });
        }
        start = start.max(extent.end);
        reach_bytes = reach_bytes.max(extent.reach_bytes());
    }
    if here.reach_bytes() > reach_bytes {
        gaps.push(Gap { generation, start, end_bytes: here.reach_bytes() });
    }
    gaps
}

/// The lines of `here` that none of `there` has.
fn unshared_lines(here: &Embedded, there: &[&Embedded]) -> Vec<Embedded> {
    let alike = there.iter().filter(|there| (there.tier, there.generation) == (here.tier, here.generation));
    let mut ranges = Vec::from_iter(alike.map(|there| (there.lines.start, there.lines.end)));
    ranges.sort();
    ranges.push((u64::MAX, u64::MAX));
    let (mut unshared, mut reached) = (Vec::new(), here.lines.start);
    for (start, end) in ranges {
        let lines = reached..start.min(here.lines.end);
        if !lines.is_empty() {
            unshared.push(Embedded { lines, ..here.clone() });
        }
        reached = reached.max(end);
    }
    unshared
}
