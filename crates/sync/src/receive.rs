//! Taking in what the remote has and the store lacks.

use pifold_scrub::{Fingerprint, Sieve};
use pifold_store::exchange::{Held, Notice, Taken, Topic};
use pifold_store::{FileId, Hash, Store};

use crate::error::Error;
use crate::exclusion;
use crate::name::PackName;
use crate::pack::Pack;
use crate::round::{Fetched, Round, hash_of_scrubs, scrubs_of};
use crate::summary::{Refusal, Summary, VectorsSummary};
use crate::vectors::{Embedded, Provenance};
use crate::watch::Phase;

/// Unless a person asks, a flawed pack that keeps its size is left alone for this long.
const RETRY_AFTER_SECS: u64 = 3600;

impl Round<'_> {
    pub fn receive(&mut self) -> Result<(), Error> {
        let listed = &self.survey.packs;
        self.ledger.packs.retain(|name, summary| listed.get(name) == Some(&summary.bytes));
        self.ledger.flawed.retain(|name, flawed| listed.get(name) == Some(&flawed.bytes));

        // A pack may need lines from one that comes later, so this goes on for as long as it gets anywhere.
        let mut may_retry_flawed = true;
        let mut last = Vec::new();
        loop {
            let held = self.given.store.read(|store| store.held());
            self.follow_terms(&held);
            let wanted = self.wanted(&held, may_retry_flawed);
            if wanted.is_empty() {
                return Ok(());
            }
            let root = self.given.store.read(|store| store.root());
            if last.contains(&(root, wanted.clone())) {
                return Ok(());
            }
            self.given.watch.begin(Phase::Receiving, wanted.iter().map(|name| self.survey.packs[name]).sum());
            for names in wanted.chunks(self.given.limits.threads) {
                for fetched in self.fetch(names)? {
                    self.take(fetched)?;
                }
            }
            last.push((root, wanted));
            may_retry_flawed = false;
        }
    }

    fn follow_terms(&mut self, held: &Held) {
        let terms = (&self.given.settings.exclude, held.pardon_count, self.keys.all.len());
        self.ledger.follow(Hash::of(&pifold_log::encode(&terms)));
    }

    fn wanted(&self, held: &Held, may_retry_flawed: bool) -> Vec<PackName> {
        let wants_vectors = |vectors: &VectorsSummary| {
            !vectors.is_dealt_with && self.file_to_embed_with(&vectors.provenance).is_some()
        };
        let is_wanted = |name: &PackName| match (self.ledger.packs.get(name), self.ledger.flawed.get(name)) {
            (Some(summary), _) => {
                summary.has_newer_notice(held)
                    || summary.files.iter().any(|file| file.has_news(held))
                    || summary.vectors.iter().any(wants_vectors)
            }
            (None, Some(flawed)) => {
                let is_due = self.given.now_unix_secs().abs_diff(flawed.tried_unix_secs) >= RETRY_AFTER_SECS;
                may_retry_flawed && (self.given.is_asked_for || is_due)
            }
            (None, None) => true,
        };
        self.survey.packs.keys().copied().filter(is_wanted).collect()
    }

    /// Takes in all that is new in a pack, and enters it in the ledger.
    pub fn take(&mut self, Fetched { name, bytes, mut pack }: Fetched) -> Result<(), Error> {
        if !self.ledger.packs.contains_key(&name) {
            for doubted in &pack.doubts {
                self.ledger.packs.remove(doubted);
            }
        }
        self.heed(&pack.notices)?;
        let mut summary = self.take_shares(&mut pack, bytes)?;
        self.take_vectors(&pack, &mut summary)?;
        self.ledger.packs.insert(name, summary);
        Ok(())
    }

    fn heed(&mut self, notices: &[Notice]) -> Result<(), Error> {
        let store = self.given.store;
        let (known, mut fingerprints) = store.read(|store| (store.notices(), store.fingerprints()));
        let is_new =
            |notice: &&Notice| known.get(&notice.topic()).is_none_or(|known| known.rank() < notice.rank());
        let news = Vec::from_iter(notices.iter().filter(is_new).cloned());
        if news.is_empty() {
            return Ok(());
        }
        if news.iter().any(|notice| notice.topic() == Topic::Machine(self.machine)) {
            self.become_new_machine()?;
        }
        let known_scrubs = fingerprints.len();
        for notice in &news {
            if let Notice::Scrub { salt, prints } = notice
                && !prints.is_empty()
            {
                fingerprints.push(Fingerprint { salt: *salt, prints: prints.clone() });
            }
        }
        if fingerprints.len() > known_scrubs {
            (self.given.before_scrub)(&Sieve::of(&fingerprints)).map_err(Error::Refused)?;
        }
        let heeded = store.write(|store| store.heed(&news))?;
        self.report.forgotten_sessions += heeded.forgotten_files;
        self.report.scrubs += heeded.scrubs;
        Ok(())
    }

    /// Another store writes under this one's name, or this one has lost what it sent. Going on under that name could
    /// splice two histories into one file.
    fn become_new_machine(&mut self) -> Result<(), Error> {
        self.machine = self.given.enrol(None)?;
        self.report.is_new_machine = true;
        Ok(())
    }

    fn take_shares(&mut self, pack: &mut Pack, bytes: u64) -> Result<Summary, Error> {
        // This looks at the disk, so it is done before the store is held.
        let is_excluded = Vec::from_iter(
            pack.shares.iter().map(|share| exclusion::is_excluded(&share.label, &self.exclusions)),
        );
        let mut summary = Summary::of(pack, bytes, Hash::default());
        let mut holds_scrubbed_text = false;
        loop {
            let has_twin = self.given.store.write(|store: &mut Store| {
                let (sieve, mut has_twin) = (store.sieve(), false);
                summary.free_of = Some(hash_of_scrubs(&scrubs_of(store)));
                for ((share, file), &is_excluded) in
                    pack.shares.iter_mut().zip(&mut summary.files).zip(&is_excluded)
                {
                    holds_scrubbed_text |= share.blank(&sieve);
                    match if is_excluded { Taken::Barred } else { store.take_share(share)? } {
                        Taken::Fitted { had_news, copy } => {
                            file.copy = copy;
                            if had_news {
                                self.received.insert(file.id);
                            }
                        }
                        Taken::Forgotten => {}
                        Taken::Barred => file.refusal = Some(Refusal::Unwanted),
                        Taken::Contradiction => file.refusal = Some(Refusal::Contradiction),
                        Taken::Twin => has_twin = true,
                    }
                }
                store.commit()?;
                Ok::<_, Error>(has_twin)
            })?;
            if !has_twin {
                break;
            }
            self.become_new_machine()?;
        }
        if holds_scrubbed_text {
            summary.free_of = None;
        }
        Ok(summary)
    }

    /// Only vectors of just the text that the store has are kept: others may be of a text that was scrubbed.
    fn take_vectors(&self, pack: &Pack, summary: &mut Summary) -> Result<(), Error> {
        for ((provenance, bytes), summary) in pack.vectors.iter().zip(&mut summary.vectors) {
            let Some(file) = self.file_to_embed_with(provenance) else { continue };
            let Provenance { file: id, embedded, head, .. } = provenance;
            if self.given.store.read(|store| store.shared_head(*id, embedded.generation, embedded.lines.end))
                == Some(*head)
            {
                self.given.vectors.keep(file, embedded, bytes).map_err(Error::Refused)?;
            }
            summary.is_dealt_with = true;
        }
        Ok(())
    }

    /// The stored file whose embedding these vectors would take further.
    fn file_to_embed_with(&self, Provenance { model, file, embedded, .. }: &Provenance) -> Option<FileId> {
        let Embedded { tier, generation, lines } = embedded;
        let (file, has_the_lines) = self.given.store.read(|store| {
            let file = store.shared_file(*file)?;
            Some((file.id(), file.latest().number == *generation && file.latest().end.pieces >= lines.end))
        })?;
        if !has_the_lines || !self.given.vectors.wants(model) {
            return None;
        }
        let so_far = self.given.vectors.embedded(file).into_iter();
        let reached = so_far
            .filter(|so_far| (so_far.tier, so_far.generation) == (*tier, *generation))
            .map(|it| it.lines.end);
        if lines.contains(&reached.max().unwrap_or(0)) { Some(file) } else { None }
    }
}
