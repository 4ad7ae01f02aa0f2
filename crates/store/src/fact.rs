//! The records that version 2 of the format added. Of those of one kind about one subject, the greatest holds.

use std::collections::BTreeMap;
use std::sync::Arc;

use bincode::{Decode, Encode};
use pifold_log::Hash;
use pifold_scrub::{Fingerprint, Print, Sieve};

use crate::FileId;

/// The revisions of a scrub. Whoever finds one of the two that end in `ING` does the rest.
pub(crate) const SCRUBBING: u64 = 1;
pub(crate) const SCRUBBED: u64 = 2;
pub(crate) const WITHDRAWING: u64 = 3;
pub(crate) const WITHDRAWN: u64 = 4;

#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub(crate) struct Fact {
    pub subject: [u8; 16],
    pub revision: u64,
    pub claim: Claim,
}

/// Variants are encoded by position.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub(crate) enum Claim {
    /// Of a salt: the text with these prints is to be in no line.
    Scrub(Vec<Print>),
    /// Of a forgotten file: its tombstone bars nothing.
    Pardon,
    /// Of a decision as a scrub left it: it held before.
    Receipt,
    /// Of a file: whose it is, and what every machine calls it.
    Origin { machine: [u8; 16], first: FileId },
    /// Of a file: what its session worked on.
    Project { folder: Vec<u8>, name: String, keys: Vec<Hash> },
    /// Of a machine: what people call it.
    Machine { name: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Scrub,
    Pardon,
    Receipt,
    Origin,
    Project,
    Machine,
}

impl Fact {
    pub fn first(subject: [u8; 16], claim: Claim) -> Self {
        Self { subject, revision: 1, claim }
    }

    pub fn kind(&self) -> Kind {
        match self.claim {
            Claim::Scrub(_) => Kind::Scrub,
            Claim::Pardon => Kind::Pardon,
            Claim::Receipt => Kind::Receipt,
            Claim::Origin { .. } => Kind::Origin,
            Claim::Project { .. } => Kind::Project,
            Claim::Machine { .. } => Kind::Machine,
        }
    }

    pub fn is_well_formed(&self) -> bool {
        match (&self.claim, self.revision) {
            (Claim::Scrub(prints), SCRUBBING | SCRUBBED) => {
                !prints.is_empty() && prints.iter().all(Print::is_well_formed)
            }
            (Claim::Scrub(prints), revision) => {
                prints.is_empty() && matches!(revision, WITHDRAWING | WITHDRAWN)
            }
            (_, revision) => revision > 0,
        }
    }

    /// Whether it tells something of a session, and so is erased with it.
    pub fn goes_with_its_file(&self) -> bool {
        self.kind() == Kind::Project
    }

    fn outranks(&self, other: &Self) -> bool {
        let rank = |fact: &Self| (fact.revision, pifold_log::encode(&fact.claim));
        rank(self) > rank(other)
    }
}

/// The greatest fact of each kind about each subject.
#[derive(Debug, Default)]
pub(crate) struct Facts {
    greatest: BTreeMap<(Kind, [u8; 16]), Fact>,
    pub sieve: Arc<Sieve>,
}

impl Facts {
    pub fn apply(&mut self, fact: &Fact) {
        if self.get(fact.kind(), fact.subject).is_none_or(|known| fact.outranks(known)) {
            self.greatest.insert((fact.kind(), fact.subject), fact.clone());
            if fact.kind() == Kind::Scrub {
                self.sieve = Arc::new(Sieve::of(&self.fingerprints()));
            }
        }
    }

    pub fn get(&self, kind: Kind, subject: [u8; 16]) -> Option<&Fact> {
        self.greatest.get(&(kind, subject))
    }

    /// By kind, and then by subject.
    pub fn all(&self) -> impl Iterator<Item = &Fact> {
        self.greatest.values()
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Fact> {
        self.greatest.range((kind, [0; 16])..=(kind, [u8::MAX; 16])).map(|(_, fact)| fact)
    }

    pub fn unfinished_scrubs(&self) -> impl Iterator<Item = &Fact> {
        self.scrubs().filter(|scrub| matches!(scrub.revision, SCRUBBING | WITHDRAWING))
    }

    /// Those of the scrubs that were not withdrawn.
    pub fn fingerprints(&self) -> Vec<Fingerprint> {
        let fingerprint = |scrub: &Fact| match &scrub.claim {
            Claim::Scrub(prints) if !prints.is_empty() => {
                Some(Fingerprint { salt: scrub.subject, prints: prints.clone() })
            }
            _ => None,
        };
        self.scrubs().filter_map(fingerprint).collect()
    }

    fn scrubs(&self) -> impl Iterator<Item = &Fact> {
        self.of_kind(Kind::Scrub)
    }
}
