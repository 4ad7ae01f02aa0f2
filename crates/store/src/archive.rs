//! Reading the store, from `log/` alone.

use std::path::Path;
use std::sync::Arc;

use pifold_log::{Disk, Folder, Hash, Log};

use crate::machine::MachineId;
use crate::manifest::Manifest;
use crate::record::LogRecord;
use crate::{Error, FileId, State, StoredFile};

/// A view of a store that never writes. It is safe to open beside a daemon, and on a read-only copy.
pub struct Archive {
    pub(crate) log: Log,
    pub(crate) manifest: Manifest,
    pub(crate) machine: Option<MachineId>,
}

impl Archive {
    /// Opens the store in the folder `root`. One that does not exist is empty.
    pub fn open(root: &Path) -> Result<Self, Error> {
        Ok(Self { machine: MachineId::of_store(root)?, ..Self::on(Folder::at(root))? })
    }

    /// Opens the log on `disk`.
    pub fn on(disk: Arc<dyn Disk>) -> Result<Self, Error> {
        let mut manifest = Manifest::default();
        let mut take_note = |id, note: &[u8]| {
            let Some(record) = LogRecord::parse(note) else { return false };
            manifest.apply(&record, id);
            true
        };
        Ok(Self { log: Log::open(disk, &mut take_note)?, manifest, machine: None })
    }

    /// The same store, as its log is now.
    pub(crate) fn reopened(&self) -> Result<Self, Error> {
        Ok(Self { machine: self.machine, ..Self::on(self.log.disk())? })
    }

    /// Every file that was taken in and not forgotten.
    pub fn files(&self) -> impl Iterator<Item = &StoredFile> {
        self.manifest.files.values().filter(|file| file.is_kept())
    }

    /// The files that it believes to be at their paths on this machine.
    pub fn present_files(&self) -> impl Iterator<Item = &StoredFile> {
        self.files().filter(|file| file.state() == State::Present && self.is_own(file))
    }

    /// The file `id`, unless it was forgotten.
    pub fn file(&self, id: FileId) -> Option<&StoredFile> {
        self.manifest.files.get(&id).filter(|file| file.is_kept())
    }

    /// The file that is at `path` on this machine now.
    pub fn present_at(&self, path: &Path) -> Option<&StoredFile> {
        self.manifest.present_at(path).filter(|file| self.is_own(file)).max_by_key(|file| file.id())
    }

    /// The files that `name` stands for: the one at the absolute `path`, or else those whose session id is
    /// `name`, or else those whose id starts with it. `NAME@MACHINE` stands for those of one machine.
    pub fn matching(&self, name: &str, path: &Path) -> Vec<&StoredFile> {
        let files = self.matching_among(name, path, &|_| true);
        match (name.rsplit_once('@'), path.to_string_lossy().rsplit_once('@')) {
            (Some((name, machine)), Some((path, _))) if files.is_empty() => {
                self.matching_among(name, Path::new(path), &|file| self.is_of_machine(file, machine))
            }
            _ => files,
        }
    }

    fn matching_among(
        &self,
        name: &str,
        path: &Path,
        is_wanted: &dyn Fn(&StoredFile) -> bool,
    ) -> Vec<&StoredFile> {
        let rules: [&dyn Fn(&StoredFile) -> bool; 4] = [
            &|file| file.path() == path && file.state() == State::Present && self.is_own(file),
            &|file| file.path() == path,
            &|file| file.status.session == name,
            &|file| !name.is_empty() && file.status.session.starts_with(name),
        ];
        let mut matches = rules
            .into_iter()
            .map(|rule| self.files().filter(|file| rule(file) && is_wanted(file)).collect::<Vec<_>>());
        matches.find(|files| !files.is_empty()).unwrap_or_default()
    }

    /// The one file that [`Archive::matching`] finds. Of several machines' copies of a session, it is the fullest.
    pub fn find(&self, name: &str, path: &Path) -> Result<&StoredFile, Error> {
        self.only(&self.matching(name, path), name)
    }

    /// Likewise, given the `matches` that it found for `name`.
    #[doc(hidden)]
    pub fn only<'a>(&self, matches: &[&'a StoredFile], name: &str) -> Result<&'a StoredFile, Error> {
        match matches {
            [] => Err(Error::Unknown(name.to_owned())),
            [file] => Ok(file),
            files => {
                if let Some(fullest) = self.fullest(files) {
                    return Ok(fullest);
                }
                let describe = |file: &&StoredFile| match self.origin(file.id()) {
                    Some(origin) if files.iter().any(|file| !self.is_own(file)) => {
                        let (path, machine) = (file.path().display(), self.telling_name(origin.machine));
                        format!("{path} ({}@{machine})", file.session())
                    }
                    _ => format!("{} ({})", file.path().display(), file.session()),
                };
                Err(Error::Ambiguous {
                    name: name.to_owned(),
                    paths: files.iter().take(10).map(describe).collect(),
                })
            }
        }
    }

    /// The hash that stands for everything in the store.
    pub fn root(&self) -> Hash {
        self.manifest.root()
    }

    /// The size of `log/`.
    pub fn log_bytes(&self) -> u64 {
        self.log.segments().iter().map(|segment| segment.bytes).sum()
    }

    /// Whether opening the log showed damage, other than an unfinished last write.
    pub fn is_damaged(&self) -> bool {
        self.refuse_damage().is_err()
    }

    /// There is no telling whose bytes an unreadable frame holds, nor which lines its records needed.
    pub(crate) fn refuse_damage(&self) -> Result<(), Error> {
        match self.log.damage().iter().find(|damage| damage.is_fault()) {
            Some(damage) => Err(pifold_log::Error::Damaged(damage.clone()).into()),
            None => Ok(()),
        }
    }
}
