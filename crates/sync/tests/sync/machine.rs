//! One machine: a home with session files, and a store.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use parking_lot::Mutex;
use pifold_log::{Folder, Log};
use pifold_scrub::Secret;
use pifold_settings::{Config, Settings};
use pifold_store::exchange::MachineId;
use pifold_store::{Archive, FileId, Hash, Reimport, SharedStore, State, Store, StoredFile};
use pifold_sync::{
    Embedded, Error, Exchange, Keyring, Limits, Model, Passphrase, Remote, Report, Vectors, Watch, exchange,
};
use tempfile::TempDir;

use crate::cloud::{Cloud, PASSPHRASE};
use crate::disk::Mortal;

pub struct Machine {
    pub config: Config,
    pub settings: Settings,
    pub limits: Limits,
    pub keyring: Keyring,
    pub disk: Arc<Mortal>,
    pub store: SharedStore,
    /// How far each file is embedded.
    embedded: Mutex<BTreeMap<FileId, Embedded>>,
    /// The vectors that others sent. A line's vector is the line, so that a search for a text finds its vectors too.
    pub vectors: Mutex<String>,
    home: TempDir,
}

/// All that machines must agree on about a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stored {
    pub path: PathBuf,
    pub session: String,
    pub is_deleted: bool,
    pub generations: Vec<String>,
}

pub fn header(session: &str) -> String {
    header_in(session, "/app")
}

pub fn header_in(session: &str, cwd: &str) -> String {
    format!("{{\"type\":\"session\",\"version\":3,\"id\":\"{session}\",\"cwd\":\"{cwd}\"}}\n")
}

pub fn prompt(text: &str) -> String {
    format!("{{\"type\":\"message\",\"message\":{{\"role\":\"user\",\"content\":\"{text}\"}}}}\n")
}

/// `text` as a scrub of `secret` leaves it.
pub fn without(secret: &str, text: &str) -> String {
    text.replace(secret, &format!("{:*<1$}", "[scrubbed]", secret.len()))
}

pub fn copy_folder(from: &Path, to: &Path) {
    let _ = fs::remove_dir_all(to);
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).into_iter().flatten().flatten() {
        match entry.path().is_dir() {
            true => copy_folder(&entry.path(), &to.join(entry.file_name())),
            false => _ = fs::copy(entry.path(), to.join(entry.file_name())).unwrap(),
        }
    }
}

impl Machine {
    pub fn new(name: &str) -> Self {
        let home = tempfile::tempdir().unwrap();
        let config = Config { home: Some(home.path().to_owned()), ..Config::within(home.path()) };
        fs::create_dir(&config.store).unwrap();
        // A seeded run must not depend on chance.
        MachineId(Hash::of(name.as_bytes()).short()).give_to_store(&config.store).unwrap();
        let (disk, store) = open(&config.store);
        Self {
            config,
            settings: Settings { machine_name: Some(name.to_owned()), ..Settings::default() },
            limits: Limits::default(),
            keyring: Keyring::weak(Passphrase::new(PASSPHRASE)),
            disk,
            store,
            embedded: Mutex::default(),
            vectors: Mutex::default(),
            home,
        }
    }

    pub fn restart(&mut self) {
        self.disk.die_after(-1);
        (self.disk, self.store) = open(&self.config.store);
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    /// Writes a session file, and takes it in.
    pub fn write(&self, name: impl AsRef<Path>, text: &str) {
        let path = self.home.path().join(name);
        fs::write(&path, text).unwrap();
        self.store.write(|store| store.take(&path)).unwrap();
    }

    pub fn append(&self, name: &str, text: &str) {
        self.write(name, &(fs::read_to_string(self.path(name)).unwrap() + text));
    }

    pub fn delete(&self, name: impl AsRef<Path>) {
        let path = self.home.path().join(name);
        fs::remove_file(&path).unwrap();
        self.store.write(|store| {
            if let Some(file) = store.present_at(&path) {
                store.stage_deletion(file.id()).unwrap();
            }
            store.commit().unwrap();
        });
    }

    pub fn forget(&self, session: &str) {
        self.store.write(|store| {
            let files =
                Vec::from_iter(store.files().filter(|file| file.session().0 == session).map(StoredFile::id));
            store.forget(&files, Reimport::Barred).unwrap();
        });
    }

    pub fn scrub(&self, secret: &str) {
        let salt = Hash::of(format!("{secret}{:?}", self.settings.machine_name).as_bytes()).short();
        self.store.write(|store| store.scrub(&Secret::new(secret).unwrap().fingerprint(salt))).unwrap();
    }

    pub fn embed_all(&self) {
        let all = |file: &StoredFile| Embedded {
            tier: 0,
            generation: file.latest().number,
            lines: 0..file.latest().end.pieces,
        };
        *self.embedded.lock() =
            self.store.read(|store| store.files().map(|file| (file.id(), all(file))).collect());
    }

    pub fn try_sync(&self, remote: &dyn Remote, is_asked_for: bool) -> Result<Report, Error> {
        exchange(Exchange {
            config: &self.config,
            settings: &self.settings,
            store: &self.store,
            vectors: self,
            remote,
            keyring: &self.keyring,
            before_scrub: &|_| Ok(()),
            watch: &Watch::default(),
            now: UNIX_EPOCH + Duration::from_secs(1_800_000_000),
            is_asked_for,
            limits: self.limits,
        })
    }

    #[track_caller]
    pub fn sync(&self, cloud: &Cloud) -> Report {
        self.try_sync(&cloud.replica(0), true).unwrap()
    }

    /// As a reader of the store's folder finds them.
    pub fn files(&self) -> Vec<Stored> {
        let archive = Archive::open(&self.config.store).unwrap();
        let stored = |file: &StoredFile| {
            let text_of = |number| {
                let mut bytes = Vec::new();
                archive.export(file, Some(number), &mut bytes).unwrap();
                String::from_utf8(bytes).unwrap()
            };
            Stored {
                path: file.path().to_owned(),
                session: file.session().0,
                is_deleted: file.state() == State::Deleted,
                generations: file.generations().map(|generation| text_of(generation.number)).collect(),
            }
        };
        let mut files = Vec::from_iter(archive.files().map(stored));
        files.sort();
        files
    }

    /// The latest content of each file, sorted.
    pub fn texts(&self) -> Vec<String> {
        let mut texts =
            Vec::from_iter(self.files().into_iter().filter_map(|mut file| file.generations.pop()));
        texts.sort();
        texts
    }

    /// Every object and record of the log, and the caches.
    pub fn plain_text(&self) -> String {
        let (log, mut bytes) =
            (Log::open(Folder::at(&self.config.store), &mut |_, _| true).unwrap(), Vec::new());
        for &frame in log.segments().iter().flat_map(|segment| &segment.frames) {
            bytes.extend(log.index(frame).unwrap().notes.concat());
            for (_, object) in log.objects(frame).unwrap() {
                bytes.extend_from_slice(&object);
            }
        }
        for cache in fs::read_dir(self.config.store.join("derived")).into_iter().flatten() {
            bytes.extend(fs::read(cache.unwrap().path()).unwrap());
        }
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

fn open(root: &Path) -> (Arc<Mortal>, SharedStore) {
    let disk = Mortal::at(root);
    let mut store = Store::on(disk.clone()).unwrap();
    store.act_as(MachineId::of_store(root).unwrap());
    (disk, store.into())
}

impl Vectors for Machine {
    fn model(&self) -> Option<Model> {
        Some(Model { name: "echo".to_owned(), fingerprint: "1".to_owned() })
    }

    fn wants(&self, _: &Model) -> bool {
        self.settings.semantic
    }

    fn embedded(&self, file: FileId) -> Vec<Embedded> {
        self.embedded.lock().get(&file).cloned().into_iter().collect()
    }

    fn read(&self, file: FileId, Embedded { generation, lines, .. }: &Embedded) -> Option<(Vec<u8>, u64)> {
        let mut text = Vec::new();
        self.store.read(|store| store.export(store.file(file)?, Some(*generation), &mut text).ok())?;
        let end = lines.end.min(lines.start + 5);
        let all = Vec::from_iter(text.split_inclusive(|&byte| byte == b'\n'));
        Some((all[lines.start as usize..end as usize].concat(), end))
    }

    fn keep(&self, file: FileId, lines: &Embedded, bytes: &[u8]) -> Result<(), String> {
        self.embedded.lock().insert(file, Embedded { lines: 0..lines.lines.end, ..lines.clone() });
        self.vectors.lock().push_str(str::from_utf8(bytes).unwrap());
        Ok(())
    }
}
