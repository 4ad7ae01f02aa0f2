//! A small file for each session, with what some question needs of it, so that the question reads no session.
//!
//! A digest that is missing, damaged or out of date is made again when it is asked for.

use std::fs::{self, DirBuilder};
use std::io::{self, ErrorKind};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use bincode::{Decode, Encode};
use foldhash::HashMap;
use parking_lot::Mutex;
use pifold_search::FileKey;
use pifold_session::Session;
use pifold_store::{Archive, FileId, Hash};
use rayon::prelude::*;

use crate::error::Error;
use crate::packed::{decode, encode};
use crate::reader::FileEnd;
use crate::sessions::{Sessions, StoredSession};

/// How many sessions are worked on at once, unless they are larger together than `BATCH_BYTES`.
const BATCH_SESSIONS: usize = 256;
const BATCH_BYTES: u64 = 64 << 20;
/// The name of a digest while it is being written.
const DRAFT: &str = "draft";

/// What is kept of a session.
pub trait Digest: Encode + Decode<()> + Send {
    /// Raise it with any change to what a digest holds. All are then made anew.
    const VERSION: u32;

    /// Makes it.
    fn of(session: &Session) -> Self;
}

/// Is told how many bytes of sessions are left while digests are being made, and says whether to go on.
pub type OnProgress<'a> = &'a mut dyn FnMut(u64) -> bool;

/// Stands for a session's content, and the version of its digest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp(Hash);

/// The digests of one store.
pub struct Digests {
    sessions: Sessions,
    folder: PathBuf,
    /// Those that are known to be sound. It is held for each write, so that none outlasts a purge.
    sound: Mutex<HashMap<FileKey, Stamp>>,
}

impl Stamp {
    fn of<D: Digest>(end: &FileEnd) -> Self {
        Self(Hash::of(&pifold_log::encode(&(D::VERSION, end.head, end.cursor.generation, end.bytes()))))
    }
}

impl Digests {
    pub(crate) fn new(sessions: Sessions, store: &Path) -> Self {
        Self { sessions, folder: folder_in(store), sound: Mutex::default() }
    }

    /// Has `pick` take what is wanted from the digest of each of `sessions`, on all cores. Shows that to `visit`, from
    /// the session that began first.
    pub fn each<D: Digest, T: Send>(
        &self,
        mut sessions: Vec<StoredSession>,
        on_progress: OnProgress,
        pick: impl Fn(&StoredSession, D) -> T + Sync,
        mut visit: impl FnMut(&StoredSession, T),
    ) -> Result<(), Error> {
        sessions
            .sort_by(|one, other| (&one.about.started, &one.path).cmp(&(&other.about.started, &other.path)));
        let with_end = |session: StoredSession| Some((self.sessions.end_of(session.key)?, session));
        let all = Vec::from_iter(sessions.into_iter().filter_map(with_end));
        let mut left_bytes: u64 = all.iter().map(|(end, _)| end.bytes()).sum();
        // Reading the whole log would fill the shared pool, which cuts need.
        let pool = rayon::ThreadPoolBuilder::new().build().map_err(Error::refused)?;
        let mut rest = &all[..];
        while !rest.is_empty() {
            let (batch, bytes) = next_batch(&mut rest);
            let loaded = |(end, session): &(FileEnd, _)| Some(pick(session, self.load(end)?));
            let mut picked: Vec<Option<T>> = pool.install(|| batch.par_iter().map(loaded).collect());
            if picked.iter().any(Option::is_none) {
                if !on_progress(left_bytes) {
                    return Err(Error::refused("nobody waits for the answer any more"));
                }
                let or_made = |(part, (end, session)): (Option<T>, &(FileEnd, _))| {
                    part.or_else(|| Some(pick(session, self.make(end)?)))
                };
                picked = pool.install(|| picked.into_par_iter().zip(batch).map(or_made).collect());
            }
            for ((_, session), part) in batch.iter().zip(picked) {
                if let Some(part) = part {
                    visit(session, part);
                }
            }
            left_bytes -= bytes;
        }
        Ok(())
    }

    /// The sessions whose digests are not known to be up to date. A stamp changes whenever its session does.
    pub fn doubtful<D: Digest>(&self) -> Vec<(FileKey, Stamp)> {
        let mut all = Vec::from_iter(self.sessions.ends().iter().map(|end| (end.file, Stamp::of::<D>(end))));
        let sound = self.sound.lock();
        all.retain(|(file, stamp)| sound.get(file) != Some(stamp));
        all
    }

    /// Makes the digest of `file`, unless it is up to date.
    pub fn refresh<D: Digest>(&self, file: FileKey) {
        let Some(end) = self.sessions.end_of(file) else { return };
        if self.load::<D>(&end).is_some() {
            self.sound.lock().insert(file, Stamp::of::<D>(&end));
        } else {
            self.make::<D>(&end);
        }
    }

    /// Removes the digest of each file that the store has forgotten, or replaced in a scrub.
    pub fn purge(&self) -> Result<(), Error> {
        let mut sound = self.sound.lock();
        sound.retain(|&file, _| self.sessions.end_of(file).is_some());
        for (file, path) in files_in(&self.folder) {
            if file.is_none_or(|file| self.sessions.end_of(file).is_none())
                && let Err(cause) = fs::remove_file(&path)
                && cause.kind() != ErrorKind::NotFound
            {
                return Err(Error::Refused(format!("cannot remove {}: {cause}", path.display())));
            }
        }
        Ok(())
    }

    /// Removes those that are damaged too.
    pub fn mend(&self) {
        let mut sound = self.sound.lock();
        sound.clear();
        for (_, path) in files_in(&self.folder).filter(|(_, path)| read_checked(path).is_none()) {
            let _ = fs::remove_file(path);
        }
    }

    fn load<D: Digest>(&self, end: &FileEnd) -> Option<D> {
        let bytes = read_checked(&self.path_of(end.file))?;
        let encoded = bytes[size_of::<Hash>()..].strip_prefix(&Stamp::of::<D>(end).0.0)?;
        decode(encoded)
    }

    /// If the session has grown past `end`, the digest is merely made once more than it need be.
    fn make<D: Digest>(&self, end: &FileEnd) -> Option<D> {
        let (digest, stamp) = (D::of(&self.sessions.whole(end.file)?), Stamp::of::<D>(end));
        let body = [&stamp.0.0[..], &encode(&digest)].concat();
        let mut sound = self.sound.lock();
        if self.sessions.end_of(end.file).is_some() {
            // On a full disk the question is still answered, and the next one takes as long.
            let _ = self.write(end.file, &[&Hash::of(&body).0[..], &body].concat());
            sound.insert(end.file, stamp);
        }
        Some(digest)
    }

    fn write(&self, file: FileKey, bytes: &[u8]) -> io::Result<()> {
        // Not the store's own folder, which the person may have just deleted.
        for folder in [self.folder.parent().expect("it is in `derived`"), &self.folder] {
            if folder.is_file() {
                fs::remove_file(folder)?;
            }
            if !folder.exists() {
                DirBuilder::new().mode(0o700).create(folder)?;
            }
        }
        let draft = self.folder.join(DRAFT);
        fs::write(&draft, bytes)?;
        fs::rename(draft, self.path_of(file))
    }

    fn path_of(&self, file: FileKey) -> PathBuf {
        self.folder.join(format!("{:032x}", u128::from_be_bytes(file.0)))
    }
}

/// What is wrong with the digests of `archive`, whose folder is `root`. They may lag behind the log.
pub fn check_digests(root: &Path, archive: &Archive) -> Vec<String> {
    let mut findings = Vec::new();
    for (file, path) in files_in(&folder_in(root)) {
        let Some(file) = file else { continue };
        let name = path.strip_prefix(root).unwrap_or(&path).display();
        if read_checked(&path).is_none() && path.exists() {
            findings.push(format!("{name} is damaged"));
        } else if archive.file(FileId(file.0)).is_none() && !is_stored_since(root, file) && path.exists() {
            findings.push(format!("{name} is of a file that the log does not have"));
        }
    }
    findings
}

/// A daemon may have taken it in while the log was being checked.
fn is_stored_since(root: &Path, file: FileKey) -> bool {
    Archive::open(root).is_ok_and(|archive| archive.file(FileId(file.0)).is_some())
}

fn folder_in(store: &Path) -> PathBuf {
    store.join("derived/digests")
}

/// Each file in `folder`, and the session that its name stands for.
fn files_in(folder: &Path) -> impl Iterator<Item = (Option<FileKey>, PathBuf)> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| {
        let number = u128::from_str_radix(&entry.file_name().to_string_lossy(), 16).ok();
        (number.map(|number| FileKey(number.to_be_bytes())), entry.path())
    })
}

/// The file, if it starts with the hash of its rest.
fn read_checked(path: &Path) -> Option<Vec<u8>> {
    let bytes = fs::read(path).ok()?;
    let (hash, body) = bytes.split_first_chunk()?;
    if Hash::of(body) == Hash(*hash) { Some(bytes) } else { None }
}

/// Takes the first sessions off `rest`, and says how large they are.
fn next_batch<'a, T>(rest: &mut &'a [(FileEnd, T)]) -> (&'a [(FileEnd, T)], u64) {
    let (mut count, mut bytes) = (0, 0);
    while count < rest.len().min(BATCH_SESSIONS) && bytes < BATCH_BYTES {
        bytes += rest[count].0.bytes();
        count += 1;
    }
    let (batch, later) = rest.split_at(count);
    *rest = later;
    (batch, bytes)
}
