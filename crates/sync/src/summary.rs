//! What is remembered of a pack, so that it is read only once. It has no text and no path.

use bincode::{Decode, Encode};
use pifold_store::exchange::{Extent, Held, Offset, Share, SharedId, Topic};
use pifold_store::{FileId, Hash};

use crate::name::PackName;
use crate::pack::Pack;
use crate::vectors::Provenance;

#[derive(Clone, Encode, Decode)]
pub(crate) struct Summary {
    /// Its size on the remote.
    pub bytes: u64,
    /// With their ranks.
    pub notices: Vec<(Topic, u64)>,
    pub doubts: Vec<PackName>,
    pub files: Vec<FileSummary>,
    pub vectors: Vec<VectorsSummary>,
    /// The hash of the scrubs whose texts it is known to be free of. `None` if it holds one.
    pub free_of: Option<Hash>,
}

#[derive(Clone, Encode, Decode)]
pub(crate) struct FileSummary {
    pub id: SharedId,
    pub revision: u64,
    pub project_revision: u64,
    pub extents: Vec<Extent>,
    /// The stored file that has just these bytes. While a scrub leaves that file alone, it need not look here.
    pub copy: Option<FileId>,
    pub refusal: Option<Refusal>,
}

/// Why a share was not taken in.
#[derive(Clone, Copy, PartialEq, Eq, Encode, Decode)]
pub(crate) enum Refusal {
    /// It is excluded, or its session was forgotten here.
    Unwanted,
    Contradiction,
}

#[derive(Clone, Encode, Decode)]
pub(crate) struct VectorsSummary {
    pub provenance: Provenance,
    /// Whether they were tried. They may have turned out to be of another text than the store has.
    pub is_dealt_with: bool,
}

impl Summary {
    /// That of a pack of which nothing has been taken in.
    pub fn of(pack: &Pack, bytes: u64, free_of: Hash) -> Self {
        let vectors = |(provenance, _): &(Provenance, _)| VectorsSummary {
            provenance: provenance.clone(),
            is_dealt_with: false,
        };
        Self {
            bytes,
            notices: pack.notices.iter().map(|notice| (notice.topic(), notice.rank())).collect(),
            doubts: pack.doubts.clone(),
            files: pack.shares.iter().map(FileSummary::of).collect(),
            vectors: pack.vectors.iter().map(vectors).collect(),
            free_of: Some(free_of),
        }
    }

    pub fn has_newer_notice(&self, held: &Held) -> bool {
        self.notices.iter().any(|&(topic, rank)| held.rank_of(topic) < rank)
    }
}

impl FileSummary {
    fn of(share: &Share) -> Self {
        Self {
            id: share.label.id,
            revision: share.label.revision,
            project_revision: share.label.project_revision(),
            extents: share.stretches.iter().map(|stretch| stretch.extent()).collect(),
            copy: None,
            refusal: None,
        }
    }

    /// Whether the store could take in something new from it now.
    pub fn has_news(&self, held: &Held) -> bool {
        let file = held.files.get(&self.id);
        let has_newer_label = file.is_some_and(|file| {
            file.label.revision < self.revision
                || (!file.is_own && file.label.project_revision() < self.project_revision)
        });
        let latest = file.and_then(|file| file.generations.last()).map_or(0, |latest| latest.generation);
        let goes_on = |extent: &Extent| match held.extent(self.id, extent.generation) {
            Some(stored) => extent.start <= stored.end && extent.reach_bytes() > stored.reach_bytes(),
            None => extent.start == Offset::default() && extent.generation - 1 <= latest,
        };
        self.is_wanted(held) && (has_newer_label || self.extents.iter().any(goes_on))
    }

    /// Whether it has lines that the store wants and lacks.
    pub fn is_ahead_of(&self, held: &Held) -> bool {
        let reach_of = |generation| held.extent(self.id, generation).map_or(0, |stored| stored.reach_bytes());
        self.is_wanted(held)
            && self.extents.iter().any(|extent| extent.reach_bytes() > reach_of(extent.generation))
    }

    fn is_wanted(&self, held: &Held) -> bool {
        self.refusal.is_none() && !held.has_forgotten(self.id)
    }
}
