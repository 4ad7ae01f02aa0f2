//! The state that the records add up to.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bincode::Encode;
use foldhash::HashMap;
use pifold_log::{Hash, NoteId};
use pifold_session::SessionId;

use crate::exchange::SharedId;
use crate::fact::{Claim, Fact, Facts};
use crate::record::{LogRecord, Span, Status, Tail};
use crate::{FileId, Mark, State};

/// A session file, as the store knows it.
#[derive(Clone, Debug)]
pub struct StoredFile {
    pub(crate) status: Status,
    pub(crate) generations: BTreeMap<u32, Generation>,
}

/// A file's content from one rewrite to the next.
#[derive(Clone, Debug, Default)]
pub struct Generation {
    /// From 1.
    pub number: u32,
    /// The end of its last whole piece.
    pub end: Mark,
    pub(crate) tail: Option<Tail>,
    /// By their first piece.
    pub(crate) spans: Vec<SpanPlace>,
}

#[derive(Clone, Debug)]
pub(crate) struct SpanPlace {
    pub pieces: std::ops::Range<u64>,
    pub note: NoteId,
}

impl StoredFile {
    /// Its lasting name.
    pub fn id(&self) -> FileId {
        self.status.file
    }

    /// Where it is, or last was.
    pub fn path(&self) -> &Path {
        Path::new(OsStr::from_bytes(&self.status.path))
    }

    /// The id in its header.
    pub fn session(&self) -> SessionId {
        SessionId(self.status.session.clone())
    }

    /// What has become of it.
    pub fn state(&self) -> State {
        self.status.state
    }

    /// Its generations, oldest first.
    pub fn generations(&self) -> impl DoubleEndedIterator<Item = &Generation> {
        self.generations.values()
    }

    /// Its content now.
    pub fn latest(&self) -> &Generation {
        static NONE: Generation = Generation {
            number: 0,
            end: Mark { pieces: 0, bytes: 0, head: Hash([0; 32]) },
            tail: None,
            spans: Vec::new(),
        };
        self.generations().next_back().unwrap_or(&NONE)
    }

    pub(crate) fn is_kept(&self) -> bool {
        !self.status.is_tombstone()
    }

    /// Whether it is gone for good, and has no successor.
    pub(crate) fn is_forgotten(&self) -> bool {
        self.status.revision == Status::LAST_REVISION
    }

    /// The next status of this file.
    pub(crate) fn revised(&self, state: State, path: &Path) -> Status {
        let path = path.as_os_str().as_bytes().to_vec();
        Status { revision: self.status.revision + 1, state, path, ..self.status.clone() }
    }
}

impl Generation {
    /// Its length.
    pub fn bytes(&self) -> u64 {
        self.end.bytes + self.tail.map_or(0, |tail| tail.bytes)
    }

    /// Its lines, an unfinished last one included.
    pub fn lines(&self) -> u64 {
        self.end.pieces + u64::from(self.tail.is_some())
    }

    fn add(&mut self, span: &Span, note: NoteId) {
        (self.end, self.tail) = (self.end, self.tail).max((span.end, span.tail));
        let at = self.spans.partition_point(|place| place.pieces.start <= span.start.pieces);
        self.spans.insert(at, SpanPlace { pieces: span.start.pieces..span.end.pieces, note });
    }
}

#[derive(Debug, Default)]
pub(crate) struct Manifest {
    pub files: BTreeMap<FileId, StoredFile>,
    pub facts: Facts,
    /// Each machine may have a file at one path. And records come in any order, so for a while it may seem to have two.
    present: HashMap<PathBuf, Vec<FileId>>,
    /// Every file whose status has ever had this in its `session` field.
    by_session: HashMap<String, BTreeSet<FileId>>,
    /// Likewise for the shared id in its origin.
    by_shared_id: HashMap<SharedId, BTreeSet<FileId>>,
}

impl Manifest {
    pub fn apply(&mut self, record: &LogRecord, note: NoteId) {
        let id = match record {
            LogRecord::Status(Status { file, .. }) | LogRecord::Span(Span { file, .. }) => *file,
            LogRecord::Fact(fact) => {
                if let Claim::Origin { first, .. } = fact.claim {
                    self.by_shared_id.entry(SharedId(first.0)).or_default().insert(FileId(fact.subject));
                }
                return self.facts.apply(fact);
            }
        };
        let file = self.files.entry(id).or_insert_with(|| StoredFile {
            status: Status {
                file: id,
                revision: 0,
                state: State::Deleted,
                path: Vec::new(),
                session: String::new(),
            },
            generations: BTreeMap::new(),
        });
        match record {
            LogRecord::Status(status) if *status > file.status => {
                if let Some(ids) = self.present.get_mut(file.path()) {
                    ids.retain(|other| *other != id);
                }
                file.status = status.clone();
                self.by_session.entry(status.session.clone()).or_default().insert(id);
                if status.state == State::Present {
                    self.present.entry(file.path().to_owned()).or_default().push(id);
                }
                if !file.is_kept() {
                    file.generations.clear();
                }
            }
            LogRecord::Span(span) if file.is_kept() => {
                let new = || Generation { number: span.generation, ..Generation::default() };
                file.generations.entry(span.generation).or_insert_with(new).add(span, note);
            }
            _ => {}
        }
    }

    pub fn present_at(&self, path: &Path) -> impl Iterator<Item = &StoredFile> + use<'_> {
        self.present.get(path).into_iter().flatten().map(|id| &self.files[id])
    }

    pub fn ever_shared_as(&self, id: SharedId) -> impl Iterator<Item = &StoredFile> {
        self.by_shared_id.get(&id).into_iter().flatten().filter_map(|id| self.files.get(id))
    }

    /// The files whose status has `session` in its field of that name.
    pub fn of_session(&self, session: &str) -> impl Iterator<Item = &StoredFile> {
        let files = self.by_session.get(session).into_iter().flatten().map(|id| &self.files[id]);
        files.filter(move |file| file.status.session == session)
    }

    /// The first of the ids that `seed` gives which no file has.
    pub fn free_id(&self, seed: &impl Encode) -> FileId {
        let mut ids = (0u64..).map(|attempt| FileId(Hash::of(&pifold_log::encode(&(seed, attempt))).short()));
        ids.find(|id| !self.files.contains_key(id)).expect("there is no end of ids")
    }

    /// Whether `fact` is part of the state: nothing outranks it, and it did not go with its file.
    pub fn upholds(&self, fact: &Fact) -> bool {
        let has_lost_its_file = fact.goes_with_its_file()
            && self.files.get(&FileId(fact.subject)).is_some_and(|file| !file.is_kept());
        !has_lost_its_file && self.facts.get(fact.kind(), fact.subject) == Some(fact)
    }

    /// The hash of the whole state. How the log is packed has no part in it.
    pub fn root(&self) -> Hash {
        let facts = self.facts.all().filter(|fact| self.upholds(fact));
        facts.fold(self.root_of_files(), |root, fact| root.then(Hash::of(&pifold_log::encode(fact))))
    }

    fn root_of_files(&self) -> Hash {
        self.files.values().fold(Hash::default(), |root, file| {
            let ends: Vec<_> = file.generations().map(|each| (each.number, each.end, each.tail)).collect();
            root.then(Hash::of(&pifold_log::encode(&(&file.status, ends))))
        })
    }
}
