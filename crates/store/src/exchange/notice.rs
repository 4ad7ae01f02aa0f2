//! What every machine must learn, whichever sessions it takes in.

use std::collections::BTreeMap;

use bincode::{Decode, Encode};
use pifold_scrub::Print;

use super::SharedId;
use crate::fact::{Claim, Fact, SCRUBBING, WITHDRAWING};
use crate::forget::digest;
use crate::machine::MachineId;
use crate::record::{LogRecord, Status};
use crate::{Archive, Error, FileId, State, Store, StoredFile};

/// Variants are encoded by position. Of the notices on one topic, that of the highest rank holds.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub enum Notice {
    /// A file was forgotten. If there is a `bar`, so is every file of the session that has this hash.
    Forgotten {
        id: SharedId,
        machine: MachineId,
        bar: String,
        is_pardoned: bool,
    },
    /// With no prints, the scrub was withdrawn.
    Scrub {
        salt: [u8; 16],
        prints: Vec<Print>,
    },
    Receipt([u8; 16]),
    Machine {
        id: MachineId,
        revision: u64,
        name: String,
    },
}

/// What a notice is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub enum Topic {
    Forgotten(SharedId),
    Scrub([u8; 16]),
    Receipt([u8; 16]),
    Machine(MachineId),
}

/// What [`Store::heed`] has begun, and [`Store::finish_forgetting`] ends.
#[derive(Debug, Default)]
pub struct Heeded {
    pub forgotten_files: usize,
    pub scrubs: usize,
}

impl Notice {
    pub fn topic(&self) -> Topic {
        match *self {
            Self::Forgotten { id, .. } => Topic::Forgotten(id),
            Self::Scrub { salt, .. } => Topic::Scrub(salt),
            Self::Receipt(receipt) => Topic::Receipt(receipt),
            Self::Machine { id, .. } => Topic::Machine(id),
        }
    }

    /// It is never 0.
    pub fn rank(&self) -> u64 {
        match self {
            Self::Forgotten { is_pardoned: true, .. } => 3,
            Self::Forgotten { bar, .. } => 1 + u64::from(!bar.is_empty()),
            Self::Scrub { prints, .. } => 1 + u64::from(prints.is_empty()),
            Self::Receipt(_) => 1,
            Self::Machine { revision, .. } => *revision,
        }
    }

    /// Whether a store could have written it.
    pub fn is_well_formed(&self) -> bool {
        match self {
            Self::Scrub { prints, .. } => prints.iter().all(Print::is_well_formed),
            _ => self.rank() > 0,
        }
    }

    /// Whether it lets `session` back in after it was forgotten.
    pub fn pardons(&self, session: &str) -> bool {
        matches!(self, Self::Forgotten { bar, is_pardoned: true, .. } if *bar == digest(session))
    }

    /// Puts it among `notices`, unless it is outranked there.
    pub fn join(self, notices: &mut BTreeMap<Topic, Notice>) {
        if notices.get(&self.topic()).is_none_or(|known| known.rank() < self.rank()) {
            notices.insert(self.topic(), self);
        }
    }
}

impl Archive {
    #[doc(hidden)]
    pub fn notices(&self) -> BTreeMap<Topic, Notice> {
        let mut notices = BTreeMap::new();
        for Fact { subject, revision, claim } in self.manifest.facts.all() {
            let notice = match claim {
                Claim::Scrub(prints) => Notice::Scrub { salt: *subject, prints: prints.clone() },
                Claim::Receipt => Notice::Receipt(*subject),
                Claim::Machine { name } => {
                    Notice::Machine { id: MachineId(*subject), revision: *revision, name: name.clone() }
                }
                Claim::Origin { machine, first } => {
                    let file = self.manifest.files.get(&FileId(*subject));
                    let Some(file) = file.filter(|file| file.is_forgotten()) else { continue };
                    Notice::Forgotten {
                        id: SharedId(first.0),
                        machine: MachineId(*machine),
                        bar: file.status.session.clone(),
                        is_pardoned: self.is_pardoned(file.id()),
                    }
                }
                Claim::Pardon | Claim::Project { .. } => continue,
            };
            notice.join(&mut notices);
        }
        notices
    }

    /// Whether a tombstone that every machine gets keeps `session` out.
    pub(crate) fn bars_everywhere(&self, session: &str) -> bool {
        self.barring_tombstones(session).into_iter().any(|file| self.origin(file).is_some())
    }
}

impl Store {
    /// Writes down what `notices` say that is new. From then on the files that they forget are out of view, and their
    /// scrubs blank all that comes in.
    #[doc(hidden)]
    pub fn heed(&mut self, notices: &[Notice]) -> Result<Heeded, Error> {
        self.commit()?;
        self.reload_if_stale()?;
        self.refuse_damage()?;
        let (mut known, files_before) = (self.notices(), self.files().count());
        let mut heeded = Heeded::default();
        let mut has_new_bar = false;
        for notice in notices {
            if known.get(&notice.topic()).is_some_and(|known| known.rank() >= notice.rank()) {
                continue;
            }
            known.insert(notice.topic(), notice.clone());
            match notice.clone() {
                Notice::Forgotten { id, machine, bar, is_pardoned } => {
                    has_new_bar |= !bar.is_empty();
                    self.stage_tombstone(id, machine, bar, is_pardoned);
                }
                Notice::Scrub { salt, prints } if prints.is_empty() => {
                    // A scrub that is unfinished still needs its prints.
                    self.commit()?;
                    self.finish_forgetting()?;
                    self.stage_fact(salt, WITHDRAWING, Claim::Scrub(prints));
                }
                Notice::Scrub { salt, prints } => {
                    heeded.scrubs += 1;
                    self.stage_fact(salt, SCRUBBING, Claim::Scrub(prints));
                }
                Notice::Receipt(receipt) => self.stage_fact(receipt, 1, Claim::Receipt),
                Notice::Machine { id, revision, name } => {
                    self.stage_fact(id.0, revision, Claim::Machine { name });
                }
            }
            self.write_if_full()?;
        }
        self.commit()?;
        if has_new_bar {
            self.forget_barred_copies()?;
        }
        heeded.forgotten_files = files_before - self.files().count();
        Ok(heeded)
    }

    /// Begins to forget every file of each session that is barred everywhere, and counts them. Their own tombstones
    /// bar nothing, so that one pardon lets the session back in.
    #[doc(hidden)]
    pub fn forget_barred_copies(&mut self) -> Result<usize, Error> {
        let barred = self.files().filter(|file| self.bars_everywhere(&file.status.session));
        let barred = Vec::from_iter(barred.map(StoredFile::id));
        for &file in &barred {
            let tombstone = Status::tombstone(file, Status::LAST_REVISION, String::new());
            self.batch.records.push(LogRecord::Status(tombstone));
        }
        self.commit()?;
        Ok(barred.len())
    }

    pub(crate) fn stage_tombstone(
        &mut self,
        id: SharedId,
        machine: MachineId,
        bar: String,
        is_pardoned: bool,
    ) {
        let known = self.files_shared_as(id).find(|file| file.is_kept() || file.is_forgotten());
        let (file, state) = match known {
            Some(file) => (file.id(), file.state().max(State::Forgetting)),
            // There is nothing to erase.
            None => (self.manifest.free_id(&id), State::Forgotten),
        };
        if self.origin(file).is_none() {
            self.stage_fact(file.0, 1, Claim::Origin { machine: machine.0, first: FileId(id.0) });
        }
        if is_pardoned {
            self.stage_fact(file.0, 1, Claim::Pardon);
        }
        let tombstone = Status { state, ..Status::tombstone(file, Status::LAST_REVISION, bar) };
        self.batch.records.push(LogRecord::Status(tombstone));
    }

    pub(crate) fn stage_fact(&mut self, subject: [u8; 16], revision: u64, claim: Claim) {
        self.batch.records.push(LogRecord::Fact(Fact { subject, revision, claim }));
    }
}
