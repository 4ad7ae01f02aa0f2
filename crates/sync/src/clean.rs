//! Replacing packs: those that hold what was forgotten or scrubbed, and those that are small.
//!
//! The new pack is made from the old ones and not from the store, so it keeps the sessions that this machine
//! excludes. It is written before they are deleted.

use std::sync::Arc;

use pifold_scrub::Sieve;
use pifold_store::Hash;
use pifold_store::exchange::{Held, Notice, Topic};

use crate::error::Error;
use crate::name::PackName;
use crate::pack::{self, Flaw, Pack};
use crate::round::{Fetched, Round, hash_of_scrubs, scrubs_of};
use crate::summary::{FileSummary, Summary};
use crate::vectors::Provenance;
use crate::watch::Phase;

const SMALL_BYTES: u64 = 128 << 10;
/// So that no exchange sends much more than its news.
const MERGE_LIMIT_BYTES: u64 = 512 << 10;

/// What must not be on the remote.
struct Unwanted {
    held: Held,
    sieve: Arc<Sieve>,
    scrubs: Vec<[u8; 16]>,
    scrubs_hash: Hash,
}

impl Round<'_> {
    pub fn clean(&mut self) -> Result<(), Error> {
        // Scrubs first: if one comes in between, it is the next exchange's.
        let (sieve, scrubs) = self.given.store.read(|store| (store.sieve(), scrubs_of(store)));
        let unwanted = Unwanted { held: self.held()?, sieve, scrubs_hash: hash_of_scrubs(&scrubs), scrubs };
        let suspects = self.ledger.packs.iter().filter(|(_, summary)| self.is_suspect(summary, &unwanted));
        let suspects = Vec::from_iter(suspects.map(|(name, _)| *name));
        if !suspects.is_empty() {
            self.given
                .watch
                .begin(Phase::Cleaning, suspects.iter().map(|name| self.survey.packs[name]).sum());
        }
        for names in suspects.chunks(self.given.limits.threads) {
            for mut fetched in self.fetch(names)? {
                if self.strip(&mut fetched.pack, &unwanted) {
                    self.replace(&[fetched.name], fetched.pack)?;
                    self.report.cleaned_packs += 1;
                } else if let Some(summary) = self.ledger.packs.get_mut(&fetched.name) {
                    summary.free_of = Some(unwanted.scrubs_hash);
                }
            }
        }
        for (name, summary) in &mut self.ledger.packs {
            if suspects.binary_search(name).is_err() && summary.free_of.is_some() {
                summary.free_of = Some(unwanted.scrubs_hash);
            }
        }
        Ok(())
    }

    /// Whether the pack may hold something that is `unwanted`.
    fn is_suspect(&self, summary: &Summary, unwanted: &Unwanted) -> bool {
        let may_hold_text = match summary.free_of {
            None => true,
            Some(scrubs) if scrubs == unwanted.scrubs_hash || unwanted.scrubs.is_empty() => false,
            Some(_) => !summary.files.iter().all(|file| unwanted.has_left_alone(file)),
        };
        may_hold_text
            || summary.files.iter().any(|file| unwanted.held.has_forgotten(file.id))
            || summary.notices.iter().any(|&(topic, rank)| unwanted.has_withdrawn(topic, rank))
            || summary.vectors.iter().any(|vectors| self.are_unwanted(&vectors.provenance, unwanted))
    }

    /// A vector gives away much of its text.
    fn are_unwanted(&self, provenance: &Provenance, unwanted: &Unwanted) -> bool {
        let Provenance { file, embedded, head, scrubs, .. } = provenance;
        let stored_head = || {
            self.given.store.read(|store| store.shared_head(*file, embedded.generation, embedded.lines.end))
        };
        let predate_a_scrub = unwanted.scrubs.iter().any(|salt| !scrubs.contains(salt));
        unwanted.held.has_forgotten(*file) || (predate_a_scrub && stored_head() != Some(*head))
    }

    /// Takes out of `pack` what is `unwanted`, and says whether there was any.
    fn strip(&self, pack: &mut Pack, unwanted: &Unwanted) -> bool {
        let counts = |pack: &Pack| (pack.notices.len(), pack.shares.len(), pack.vectors.len());
        let before = counts(pack);
        pack.notices.retain(|notice: &Notice| !unwanted.has_withdrawn(notice.topic(), notice.rank()));
        pack.shares.retain(|share| !unwanted.held.has_forgotten(share.label.id));
        pack.vectors.retain(|(provenance, _)| !self.are_unwanted(provenance, unwanted));
        let mut has_changed = counts(pack) != before;
        for share in &mut pack.shares {
            has_changed |= share.blank(&unwanted.sieve);
        }
        has_changed
    }

    /// A pack for each turn would make a new machine's first exchange slow.
    pub fn merge_small_packs(&mut self) -> Result<(), Error> {
        let is_small = |(name, bytes): &(&PackName, &u64)| {
            name.writer == self.machine && **bytes < SMALL_BYTES && self.ledger.packs.contains_key(name)
        };
        let mut small =
            Vec::from_iter(self.survey.packs.iter().filter(is_small).map(|(name, bytes)| (*bytes, *name)));
        if small.len() < self.given.limits.small_packs {
            return Ok(());
        }
        small.sort_by_key(|(bytes, name)| (*bytes, name.order));
        let (mut chosen, mut all_bytes) = (Vec::new(), 0);
        for (bytes, name) in small {
            if all_bytes + bytes <= MERGE_LIMIT_BYTES {
                all_bytes += bytes;
                chosen.push(name);
            }
        }
        self.given.watch.begin(Phase::Cleaning, all_bytes);
        let (mut names, mut packs, mut content_bytes) = (Vec::new(), Vec::new(), 0);
        for some in chosen.chunks(self.given.limits.threads) {
            for Fetched { name, pack, .. } in self.fetch(some)? {
                // A pack that is small only because it compresses well must not make one that is over the limit.
                if content_bytes + pack.content_bytes() <= pack::LIMIT_BYTES / 4 {
                    content_bytes += pack.content_bytes();
                    names.push(name);
                    packs.push(pack);
                }
            }
        }
        if names.len() > 1 { self.replace(&names, Pack::merged(packs)) } else { Ok(()) }
    }

    /// Call this once all that they held has been sent again. Only its writer can be sure that a pack is not just late.
    pub fn delete_own_damaged_packs(&mut self) -> Result<(), Error> {
        let flawed = self.ledger.flawed.iter();
        let own = flawed.filter(|(name, flawed)| name.writer == self.machine && flawed.flaw == Flaw::Damaged);
        for name in Vec::from_iter(own.map(|(name, _)| *name)) {
            self.delete(name)?;
            self.report.skip(name, "it was damaged; its sessions were sent again, and it is deleted");
        }
        Ok(())
    }

    fn replace(&mut self, old: &[PackName], mut pack: Pack) -> Result<(), Error> {
        self.announce_change()?;
        let own = Topic::Machine(self.machine);
        pack.doubts.clear();
        pack.notices.retain(|notice| notice.topic() != own);
        if !pack.is_empty() {
            pack.notices.extend(self.given.store.read(|store| store.notices().remove(&own)));
            let order = old.iter().map(|name| name.order).min().unwrap_or_default();
            let (name, bytes) = self.put(&pack, order)?;
            self.report.sent_bytes += bytes;
            self.survey.packs.insert(name, bytes);
            self.take(Fetched { name, bytes, pack })?;
        }
        for &name in old {
            self.delete(name)?;
        }
        Ok(())
    }
}

impl Unwanted {
    /// Whether the store has just what `share` has, and no scrub found anything in that.
    fn has_left_alone(&self, share: &FileSummary) -> bool {
        self.held.files.get(&share.id).is_some_and(|file| {
            let label = &file.label;
            (Some(file.file), label.revision, label.project_revision())
                == (share.copy, share.revision, share.project_revision)
                && !self.sieve.catches(&label.path)
        })
    }

    /// Whether a notice has the prints of a scrub that was withdrawn.
    fn has_withdrawn(&self, topic: Topic, rank: u64) -> bool {
        matches!(topic, Topic::Scrub(_)) && rank < self.held.rank_of(topic)
    }
}
