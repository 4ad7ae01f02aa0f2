//! The stored sessions, as a search sees them.
//!
//! This is the crate's only way to the store. Each method copies out what it gives, and calls no code of the
//! caller's while it holds the store. So the store's lock is always the last one taken.

use std::fs::File;
use std::io::Read;
use std::ops::ControlFlow;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;
use pifold_project::{Checkouts, ProjectReader, Projects};
use pifold_search::{FileKey, Origin};
use pifold_session::{Entry, LINE_LIMIT_BYTES, Line, Session, SessionId};
use pifold_settings::Exclusions;
use pifold_store::{About, FileId, Generation, Hash, SharedStore, State, Store, StoredFile};

use crate::error::Error;
use crate::listed::Listed;
use crate::reader::{Chunk, Cursor, FileEnd, LineCounter, generations_of, parse_line};
use crate::superseded::scan_superseded;

/// Reads the store.
#[derive(Clone)]
pub struct Sessions {
    store: SharedStore,
    checkouts: Checkouts,
    projects: Arc<ProjectReader>,
}

/// One file of the store.
#[derive(Clone, Debug)]
pub struct StoredSession {
    /// Its lasting name.
    pub key: FileKey,
    /// Where it is, or last was. Another machine's is `PATH@MACHINE`.
    pub path: PathBuf,
    /// That machine, and the path there.
    pub elsewhere: Option<(String, PathBuf)>,
    /// The id in its header.
    pub id: SessionId,
    /// Its particulars.
    pub about: About,
    /// Whether it is gone from its path.
    pub is_deleted: bool,
    /// Whether it is another machine's, and another file of its session has all its lines.
    pub is_spare: bool,
}

/// A session that has an entry.
pub struct Holder {
    /// The session.
    pub session: StoredSession,
    /// Where in it.
    pub origin: Origin,
    /// The last generation with that line, if the file has lost it since.
    pub older_generation: Option<u32>,
}

impl StoredSession {
    /// Whether the `exclude` setting covers it.
    pub fn is_excluded(&self, exclusions: &Exclusions) -> bool {
        match &self.elsewhere {
            Some((_, path)) => {
                exclusions.cover_elsewhere(path) || exclusions.cover_elsewhere(&self.about.cwd)
            }
            None => exclusions.matches(&self.path) || exclusions.cover(&self.about.cwd),
        }
    }

    /// The store's name for it.
    pub fn file(&self) -> FileId {
        FileId(self.key.0)
    }

    fn of(store: &Store, file: &StoredFile) -> Self {
        Self {
            key: FileKey(file.id().0),
            path: store.address_of(file),
            elsewhere: store.other_machine_of(file).map(|machine| (machine, file.path().to_owned())),
            id: file.session(),
            about: store.about(file),
            is_deleted: file.state() == State::Deleted,
            is_spare: store.is_spare(file),
        }
    }
}

impl Sessions {
    pub(crate) fn new(store: SharedStore, checkouts: Checkouts) -> Self {
        let projects = Arc::new(ProjectReader::new(store.clone(), checkouts.clone()));
        Self { store, checkouts, projects }
    }

    /// What tells a folder's project.
    pub fn checkouts(&self) -> &Checkouts {
        &self.checkouts
    }

    /// The sessions by project, as they are now.
    pub fn projects(&self) -> Projects {
        self.projects.read()
    }

    /// Every session, the newest first.
    pub fn all(&self) -> Vec<StoredSession> {
        let mut all: Vec<_> =
            self.store.read(|store| store.files().map(|file| StoredSession::of(store, file)).collect());
        all.sort_by(|one, other| other.about.updated.cmp(&one.about.updated));
        all
    }

    /// Likewise, as the person is shown them: without other machines' copies that add nothing.
    pub fn list(&self) -> Vec<Listed> {
        self.list_where(&self.projects(), |_| true)
    }

    /// Likewise, only those of one project: see [`Projects::files_named`].
    pub fn list_of(&self, project: &Path) -> Vec<Listed> {
        let projects = self.projects();
        let files = projects.files_named(project);
        self.list_where(&projects, |file| files.contains(&file))
    }

    /// The keys of those. It is an error if there is none.
    pub fn files_of_project(&self, project: &Path) -> Result<HashSet<FileKey>, Error> {
        let inside = self.projects().files_named(project);
        if inside.is_empty() {
            let project = project.display();
            return Err(Error::Refused(format!(
                "no stored session is of the project {project}; `pifold sessions` lists them"
            )));
        }
        Ok(inside.into_iter().map(|file| FileKey(file.0)).collect())
    }

    fn list_where(&self, projects: &Projects, is_wanted: impl Fn(FileId) -> bool) -> Vec<Listed> {
        let mut all: Vec<_> = self.store.read(|store| {
            let wanted = store.files().filter(|file| is_wanted(file.id()) && !store.is_spare(file));
            wanted.map(|file| Listed::of(store, file, projects)).collect()
        });
        all.sort_by(|one, other| (&other.updated, &one.path).cmp(&(&one.updated, &other.path)));
        all
    }

    pub(crate) fn get(&self, key: FileKey) -> Option<StoredSession> {
        self.store.read(|store| Some(StoredSession::of(store, store.file(FileId(key.0))?)))
    }

    /// The file that is at the real path `path` now.
    pub fn key_at(&self, path: &Path) -> Option<FileKey> {
        self.store.read(|store| store.present_at(path).map(|file| FileKey(file.id().0)))
    }

    /// The files that a person's `name` stands for, where `path` is that name as an absolute path.
    pub(crate) fn matching(&self, name: &str, path: &Path) -> Vec<FileKey> {
        self.store.read(|store| store.matching(name, path).iter().map(|file| FileKey(file.id().0)).collect())
    }

    /// The session that each of `origins` is in. Forks come after their original, then deleted files, and older
    /// generations last.
    pub fn holding(&self, origins: impl IntoIterator<Item = Origin>) -> Vec<Holder> {
        let mut found = Vec::from_iter(origins.into_iter().filter_map(|origin| self.holder(origin)));
        found.sort_by_cached_key(|Holder { session, older_generation, .. }| {
            (
                older_generation.is_some(),
                session.is_deleted,
                session.about.started.clone(),
                session.is_spare,
                session.elsewhere.is_some(),
                session.path.clone(),
            )
        });
        found
    }

    fn holder(&self, origin: Origin) -> Option<Holder> {
        self.store.read(|store| {
            let file = store.file(FileId(origin.file.0))?;
            let older_generation = older_generation_with(store, file, origin);
            Some(Holder { session: StoredSession::of(store, file), origin, older_generation })
        })
    }

    /// The bytes of a line of `session`, unless the log has lost them.
    pub(crate) fn line(&self, session: &StoredSession, origin: Origin) -> Option<Vec<u8>> {
        // The session's own file gives a line for the price of its bytes, and the log for that of a whole frame.
        if let Some(line) = line_in_file(&session.path, origin) {
            return Some(line);
        }
        self.store.read(|store| Some(store.line(Hash(origin.line_hash)).ok()?.to_vec()))
    }

    /// The entry on that line.
    pub fn entry(&self, session: &StoredSession, origin: Origin) -> Option<Entry> {
        match parse_line(&self.line(session, origin)?, origin.line) {
            Line::Entry(entry) => Some(entry),
            _ => None,
        }
    }

    /// The entry on a line of a session, as [`Sessions::whole`] numbers them.
    pub fn entry_on_line(&self, key: FileKey, line: u64) -> Option<Entry> {
        let bytes = self.store.read(|store| {
            let (file, mut before) = (store.file(FileId(key.0))?, line.checked_sub(1)?);
            for part in store.parts(file, file.latest()) {
                if before < part.lines() {
                    return Some(store.pieces(file, part, before).next()?.ok()?.bytes.to_vec());
                }
                before -= part.lines();
            }
            None
        })?;
        match parse_line(&bytes, line) {
            Line::Entry(entry) => Some(entry),
            _ => None,
        }
    }

    /// All of a session, with its tree, unless it was forgotten. Each piece is a line, and one that is lost is blank.
    pub fn whole(&self, key: FileKey) -> Option<Session> {
        let parts = self.store.read(|store| {
            let file = store.file(FileId(key.0))?;
            Some(Vec::from_iter(
                store.parts(file, file.latest()).iter().map(|part| (part.number, part.lines())),
            ))
        })?;
        let (mut session, mut lines, mut earlier_lines) = (Session::default(), 0, 0);
        for (generation, length) in parts {
            let read = |cursor| {
                self.store.read(|store| {
                    Chunk::read_generation(store, store.file(FileId(key.0))?, generation, cursor)
                })
            };
            let mut cursor = Some(Cursor::default());
            while let Some(chunk) = cursor.and_then(read) {
                let mut text = Vec::new();
                for piece in &chunk.pieces {
                    text.extend((lines..earlier_lines + piece.number).map(|_| b'\n'));
                    text.extend(piece.bytes.strip_suffix(b"\n").unwrap_or(&piece.bytes));
                    text.push(b'\n');
                    lines = earlier_lines + piece.number + 1;
                }
                session.extend(&text[..]).ok()?;
                cursor = if chunk.is_last { None } else { Some(chunk.end()) };
            }
            earlier_lines += length;
        }
        Some(session)
    }

    /// Shows `visit` the entries of a session in their order, until it has had enough. This is for what no
    /// index can answer.
    pub fn scan(&self, key: FileKey, mut visit: impl FnMut(Entry) -> ControlFlow<()>) -> ControlFlow<()> {
        let (mut cursor, mut lines) = (Cursor::default(), LineCounter::default());
        while let Some(chunk) = self.chunk(key, cursor) {
            if chunk.start != cursor {
                lines = LineCounter::default();
            }
            for piece in &chunk.pieces {
                if let (Line::Entry(entry), _) = lines.parse(piece) {
                    visit(entry)?;
                }
            }
            if chunk.is_last {
                break;
            }
            cursor = chunk.end();
        }
        ControlFlow::Continue(())
    }

    /// The session in `file` as the store would give it back: with no scrubbed text, and not at all if it was forgotten.
    pub fn as_if_stored(&self, mut file: File) -> Option<Session> {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        let session = Session::read(&self.store.read(|store| store.sieve()).blanked(&bytes)[..]).ok()?;
        let id = &session.header()?.id;
        if self.store.read(|store| store.bars(id)) { None } else { Some(session) }
    }

    /// Like [`Sessions::scan`], for the entries that only its older generations have, each with its place and its generation.
    pub(crate) fn scan_superseded<B>(
        &self,
        key: FileKey,
        visit: impl FnMut(Entry, Origin, u32) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let generations = self.store.read(|store| store.file(FileId(key.0)).map(generations_of));
        let read = |number, cursor| {
            self.store.read(|store| Chunk::read_generation(store, store.file(FileId(key.0))?, number, cursor))
        };
        scan_superseded(&generations.unwrap_or_default(), read, visit)
    }

    /// What follows `cursor` in a file, unless that was forgotten.
    pub(crate) fn chunk(&self, key: FileKey, cursor: Cursor) -> Option<Chunk> {
        self.store.read(|store| Some(Chunk::read(store, store.file(FileId(key.0))?, cursor)))
    }

    pub(crate) fn end_of(&self, key: FileKey) -> Option<FileEnd> {
        self.store.read(|store| store.file(FileId(key.0)).map(FileEnd::of))
    }

    /// The end of every file.
    pub(crate) fn ends(&self) -> Vec<FileEnd> {
        self.store.read(all_ends)
    }

    /// Likewise, unless the store is being written for longer than `limit`.
    pub(crate) fn ends_within(&self, limit: Duration) -> Option<Vec<FileEnd>> {
        self.store.read_within(limit, all_ends)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.store.read(|store| store.files().next().is_none())
    }
}

fn all_ends(store: &Store) -> Vec<FileEnd> {
    store.files().map(FileEnd::of).collect()
}

/// The last generation that has the line at `origin`, unless that is the latest.
fn older_generation_with(store: &Store, file: &StoredFile, origin: Origin) -> Option<u32> {
    // Most files have one generation, and need no look into the log.
    file.generations().nth(1)?;
    let has_it = |generation: &&Generation| {
        // Each earlier line that is over the limit has taken more than one piece.
        let candidates = 1 + origin.offset as usize / LINE_LIMIT_BYTES;
        let pieces = store.pieces(file, generation, origin.line.saturating_sub(1)).take(candidates);
        pieces.flatten().any(|piece| piece.hash.0 == origin.line_hash)
    };
    let last = file.generations().rev().find(has_it)?.number;
    if last == file.latest().number { None } else { Some(last) }
}

/// The line at `origin`, if the file at `path` still has it there.
fn line_in_file(path: &Path, origin: Origin) -> Option<Vec<u8>> {
    // Opening a named pipe would wait for a writer.
    if !path.is_file() {
        return None;
    }
    let mut bytes = vec![0; origin.length.try_into().ok()?];
    File::open(path).ok()?.read_exact_at(&mut bytes, origin.offset).ok()?;
    if Hash::of(&bytes) == Hash(origin.line_hash) { Some(bytes) } else { None }
}
