//! What a store has that it can share, and reading it out.

use std::collections::BTreeMap;

use pifold_log::{FrameId, Hash};

use super::{Extent, Label, Notice, Offset, Project, SharedId, Stretch, Topic};
use crate::fact::{Claim, Fact, Kind};
use crate::machine::Origin;
use crate::{Archive, Error, FileId, State, Store, StoredFile};

/// A store's shared files and notices, at one moment.
pub struct Held {
    pub files: BTreeMap<SharedId, HeldFile>,
    pub notices: BTreeMap<Topic, Notice>,
    /// Of shared files or not. When it rises, a session that was barred may be so no longer.
    pub pardon_count: usize,
}

pub struct HeldFile {
    /// Its id here, which a scrub changes.
    pub file: FileId,
    pub label: Label,
    pub is_own: bool,
    /// The oldest first.
    pub generations: Vec<Extent>,
    /// Where the log has its start. Files that are read in this order unpack each frame once.
    pub first_frame: Option<FrameId>,
}

impl Held {
    /// That of its notice on `topic`, or 0.
    pub fn rank_of(&self, topic: Topic) -> u64 {
        self.notices.get(&topic).map_or(0, Notice::rank)
    }

    pub fn has_forgotten(&self, id: SharedId) -> bool {
        self.notices.contains_key(&Topic::Forgotten(id))
    }

    pub fn extent(&self, id: SharedId, generation: u32) -> Option<Extent> {
        self.files.get(&id)?.generations.iter().copied().find(|extent| extent.generation == generation)
    }
}

impl Store {
    #[doc(hidden)]
    pub fn held(&self) -> Held {
        let mut files = BTreeMap::new();
        for file in self.files() {
            let Some(origin) = self.origin(file.id()) else { continue };
            // A file whose every status was lost has no name to give.
            if file.status.revision == 0 {
                continue;
            }
            let first_span = file.generations().next().and_then(|generation| generation.spans.first());
            let held = HeldFile {
                file: file.id(),
                label: self.label(file, origin),
                is_own: self.is_own(file),
                generations: file.generations().map(Extent::of).collect(),
                first_frame: first_span.map(|place| place.note.frame),
            };
            files.insert(origin.id, held);
        }
        let pardon_count = self.manifest.facts.of_kind(Kind::Pardon).count();
        Held { files, notices: self.notices(), pardon_count }
    }

    fn label(&self, file: &StoredFile, origin: Origin) -> Label {
        let project = match self.manifest.facts.get(Kind::Project, file.id().0).cloned() {
            Some(Fact { revision, claim: Claim::Project { folder, name, keys }, .. }) => {
                Some(Project { revision, folder, name, keys })
            }
            _ => None,
        };
        Label {
            id: origin.id,
            machine: origin.machine,
            revision: file.status.revision,
            is_deleted: file.state() == State::Deleted,
            path: file.status.path.clone(),
            session: file.status.session.clone(),
            cwd: self.catalog.get(file.id()).map(|row| row.about.cwd.clone()).unwrap_or_default(),
            project,
        }
    }
}

impl Archive {
    /// The kept file that is called `id` on every machine.
    #[doc(hidden)]
    pub fn shared_file(&self, id: SharedId) -> Option<&StoredFile> {
        self.files_shared_as(id).find(|file| file.is_kept())
    }

    /// It, those that it has replaced, and its tombstone.
    pub(crate) fn files_shared_as(&self, id: SharedId) -> impl Iterator<Item = &StoredFile> {
        let ever = self.manifest.ever_shared_as(id);
        ever.filter(move |file| self.origin(file.id()).is_some_and(|origin| origin.id == id))
    }

    /// The pieces of a generation from `start`, until they reach `limit_bytes` into it. `None` if there are none.
    #[doc(hidden)]
    pub fn stretch(
        &self,
        id: SharedId,
        generation: u32,
        start: Offset,
        limit_bytes: u64,
    ) -> Result<Option<Stretch>, Error> {
        let Some(file) = self.shared_file(id) else { return Ok(None) };
        let Some(stored) = file.generations.get(&generation) else { return Ok(None) };
        let mut bytes =
            Vec::with_capacity(limit_bytes.min(stored.bytes()).saturating_sub(start.bytes) as usize);
        for piece in self.pieces(file, stored, start.pieces) {
            let piece = piece?;
            if piece.number >= start.pieces {
                bytes.extend_from_slice(&piece.bytes);
            }
            if start.bytes + bytes.len() as u64 >= limit_bytes {
                break;
            }
        }
        Ok(if bytes.is_empty() { None } else { Some(Stretch { generation, start, bytes }) })
    }

    /// The hash chain over the first `pieces` of a generation, if the store has that many.
    #[doc(hidden)]
    pub fn shared_head(&self, id: SharedId, generation: u32, pieces: u64) -> Option<Hash> {
        self.head_after(self.shared_file(id)?.generations.get(&generation)?, pieces)
    }
}
