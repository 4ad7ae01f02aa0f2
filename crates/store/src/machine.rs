//! Which machine a store is on, and so which of its files are its own.

use std::fmt;
use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::UNIX_EPOCH;

use bincode::{Decode, Encode};

use crate::exchange::SharedId;
use crate::fact::{Claim, Kind};
use crate::{Archive, Error, FileId, StoredFile};

const FILE: &str = "machine";

/// Names one store among those that share a history. It is random.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Encode, Decode)]
pub struct MachineId(pub [u8; 16]);

impl fmt::Display for MachineId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

impl FromStr for MachineId {
    type Err = std::num::ParseIntError;

    fn from_str(hex: &str) -> Result<Self, Self::Err> {
        Ok(Self(u128::from_str_radix(hex, 16)?.to_be_bytes()))
    }
}

impl MachineId {
    fn short(self) -> String {
        self.to_string()[..8].to_owned()
    }

    /// That of the store at `root`. A store has none until it first syncs, and a copy of a store has none.
    pub fn of_store(root: &Path) -> Result<Option<Self>, Error> {
        let path = root.join(FILE);
        let read = || Ok::<_, io::Error>((fs::read(&path)?, path.metadata()?));
        let (bytes, metadata) = match read() {
            Ok(found) => found,
            Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            Err(cause) => return Err(Error::folder(&path)(cause)),
        };
        match String::from_utf8_lossy(&bytes).trim_end().split_once(' ') {
            Some((id, birth)) if birth == birth_of(&metadata) => Ok(id.parse().ok()),
            _ => Ok(None),
        }
    }

    /// Makes it that of the store at `root`, durably.
    pub fn give_to_store(self, root: &Path) -> Result<(), Error> {
        let write = || {
            let mut file = tempfile::NamedTempFile::new_in(root)?;
            let birth = birth_of(&file.as_file().metadata()?);
            writeln!(file, "{self} {birth}")?;
            file.as_file().sync_all()?;
            file.persist(root.join(FILE))?;
            fs::File::open(root)?.sync_all()
        };
        write().map_err(Error::folder(root))
    }
}

/// What a file keeps when it is renamed, and its copy lacks.
fn birth_of(metadata: &Metadata) -> String {
    let created = metadata.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    format!("{} {}", metadata.ino(), created.unwrap_or_default().as_nanos())
}

/// Whose a file is, and what every machine calls it.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub machine: MachineId,
    pub id: SharedId,
}

impl Archive {
    /// Whether `file` is or was on this machine's disk. Any other came by a sync, and its path means nothing here.
    pub fn is_own(&self, file: &StoredFile) -> bool {
        self.origin(file.id()).is_none_or(|origin| Some(origin.machine) == self.machine)
    }

    /// The name of the machine that `file` belongs to, unless that is this one.
    pub fn other_machine_of(&self, file: &StoredFile) -> Option<String> {
        match self.origin(file.id()) {
            Some(origin) if Some(origin.machine) != self.machine => Some(self.telling_name(origin.machine)),
            _ => None,
        }
    }

    /// Its path or, for another machine's, `PATH@MACHINE`. That names it in [`Archive::matching`], and is not taken for
    /// a file on this disk.
    pub fn address_of(&self, file: &StoredFile) -> PathBuf {
        let mut address = file.path().as_os_str().to_owned();
        if let Some(machine) = self.other_machine_of(file) {
            address.push(format!("@{machine}"));
        }
        address.into()
    }

    /// Whether the store has ever synced, so that other machines may have its sessions.
    pub fn is_shared(&self) -> bool {
        self.manifest.facts.of_kind(Kind::Machine).next().is_some()
    }

    #[doc(hidden)]
    pub fn machine(&self) -> Option<MachineId> {
        self.machine
    }

    /// What people call `machine` or, until that is known, the start of its id.
    #[doc(hidden)]
    pub fn machine_name(&self, machine: MachineId) -> String {
        match self.manifest.facts.get(Kind::Machine, machine.0).map(|fact| &fact.claim) {
            Some(Claim::Machine { name }) => name.clone(),
            _ => machine.short(),
        }
    }

    /// Its name, or the start of its id if another machine has that name too.
    pub(crate) fn telling_name(&self, machine: MachineId) -> String {
        let name = Claim::Machine { name: self.machine_name(machine) };
        match self.manifest.facts.of_kind(Kind::Machine).filter(|fact| fact.claim == name).count() {
            1 => self.machine_name(machine),
            _ => machine.short(),
        }
    }

    /// Whether `name` is that of the file's machine, or the start of its id.
    pub(crate) fn is_of_machine(&self, file: &StoredFile, name: &str) -> bool {
        let machine = self.origin(file.id()).map(|origin| origin.machine).or(self.machine);
        machine.is_some_and(|machine| name == self.machine_name(machine) || name == machine.short())
    }

    pub(crate) fn origin(&self, file: FileId) -> Option<Origin> {
        match self.manifest.facts.get(Kind::Origin, file.0)?.claim {
            Claim::Origin { machine, first } => {
                Some(Origin { machine: MachineId(machine), id: SharedId(first.0) })
            }
            _ => None,
        }
    }
}
