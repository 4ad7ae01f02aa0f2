//! What an exchange is given, and what its steps have in common.

use std::collections::BTreeSet;
use std::time::{SystemTime, UNIX_EPOCH};

use pifold_scrub::Sieve;
use pifold_settings::{Config, Exclusions, Settings};
use pifold_store::exchange::{Held, MachineId, SharedId};
use pifold_store::{Archive, Hash, SharedStore};

use crate::error::Error;
use crate::keys::{Keyring, Keys};
use crate::ledger::{Flawed, Ledger};
use crate::name::PackName;
use crate::pack::{self, Flaw, Pack};
use crate::parallel;
use crate::remote::Remote;
use crate::report::Report;
use crate::survey::Survey;
use crate::vectors::Vectors;
use crate::watch::Watch;

/// All that an exchange works with.
#[derive(Clone, Copy)]
pub struct Exchange<'a> {
    /// Where the store is.
    pub config: &'a Config,
    /// For `exclude` and `machineName`.
    pub settings: &'a Settings,
    /// The store. Others may use it meanwhile.
    pub store: &'a SharedStore,
    /// Its vectors.
    pub vectors: &'a dyn Vectors,
    /// The remote.
    pub remote: &'a dyn Remote,
    /// What opens it.
    pub keyring: &'a Keyring,
    /// Is called before another machine's scrub changes the store, with the sieve that will then hold.
    pub before_scrub: &'a (dyn Fn(&Sieve) -> Result<(), String> + Sync),
    /// Where progress is shown.
    pub watch: &'a Watch,
    /// The time.
    pub now: SystemTime,
    /// Whether a person has asked for it. Then what has failed before is tried again at once.
    pub is_asked_for: bool,
    /// How the work is cut up.
    pub limits: Limits,
}

/// None of these is part of the format.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// How many packs are worked on at once.
    pub threads: usize,
    /// A pack is full with this much, before it is compressed.
    pub pack_bytes: u64,
    /// A machine merges its small packs once it has so many.
    pub small_packs: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { threads: 4, pack_bytes: 8 << 20, small_packs: 32 }
    }
}

impl Exchange<'_> {
    pub(crate) fn now_unix_secs(&self) -> u64 {
        self.now.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
    }

    /// Makes the store that of the machine `known`, or else of a new one.
    pub(crate) fn enrol(&self, known: Option<MachineId>) -> Result<MachineId, Error> {
        let machine = match known {
            Some(machine) => machine,
            None => {
                let mut id = MachineId([0; 16]);
                getrandom::fill(&mut id.0)
                    .map_err(|cause| Error::Refused(format!("no randomness: {cause}")))?;
                id.give_to_store(&self.config.store)?;
                id
            }
        };
        let name = self.settings.machine_name.clone().unwrap_or_else(host_name);
        self.store.write(|store| store.enrol(machine, &name))?;
        Ok(machine)
    }
}

fn host_name() -> String {
    let system = rustix::system::uname();
    system.nodename().to_string_lossy().split('.').next().unwrap_or_default().to_owned()
}

/// An exchange that is under way, with a remote that has opened.
pub(crate) struct Round<'a> {
    pub given: Exchange<'a>,
    pub machine: MachineId,
    pub keys: Keys,
    pub exclusions: Exclusions,
    /// It follows what this round puts and deletes, as the ledger does.
    pub survey: Survey,
    pub ledger: Ledger,
    pub report: Report,
    pub sent: BTreeSet<SharedId>,
    pub received: BTreeSet<SharedId>,
}

/// A pack that was read and verified.
pub(crate) struct Fetched {
    pub name: PackName,
    pub bytes: u64,
    pub pack: Pack,
}

impl Round<'_> {
    /// What the store has, with no scrub or forgetting left half done.
    pub fn held(&self) -> Result<Held, Error> {
        let store = self.given.store;
        loop {
            if let Some(held) =
                store.read(|store| if store.is_forgetting() { None } else { Some(store.held()) })
            {
                return Ok(held);
            }
            store.write(|store| store.finish_forgetting())?;
        }
    }

    /// Reads the packs `names` side by side. Those that are gone or flawed are noted as such, and left out.
    pub fn fetch(&mut self, names: &[PackName]) -> Result<Vec<Fetched>, Error> {
        let (remote, keys, listed) = (self.given.remote, &self.keys, &self.survey.packs);
        let read = |name: &PackName| {
            if let Some(&bytes) = listed.get(name).filter(|&&bytes| bytes > pack::LIMIT_BYTES) {
                return Ok(Some((bytes, Err(Flaw::Malformed))));
            }
            match remote.get(&name.to_string()) {
                Ok(bytes) => Ok(bytes.map(|bytes| (bytes.len() as u64, Pack::open(*name, &bytes, keys)))),
                Err(Error::Unreadable { .. }) => Ok(Some((listed[name], Err(Flaw::Unreadable)))),
                Err(error) => Err(error),
            }
        };
        let mut fetched = Vec::new();
        for (&name, outcome) in names.iter().zip(parallel::map(names, read)) {
            let Some((bytes, opened)) = outcome? else {
                self.drop_pack(name);
                continue;
            };
            self.report.received_bytes += bytes;
            self.given.watch.advance(bytes);
            match opened {
                Ok(pack) => {
                    self.ledger.flawed.remove(&name);
                    fetched.push(Fetched { name, bytes, pack });
                }
                Err(flaw) => {
                    self.ledger.packs.remove(&name);
                    let tried_unix_secs = self.given.now_unix_secs();
                    self.ledger.flawed.insert(name, Flawed { flaw, bytes, tried_unix_secs });
                }
            }
        }
        self.given.watch.go_on()?;
        Ok(fetched)
    }

    /// Writes `pack` to the remote, and gives its name and its size there.
    pub fn put(&self, pack: &Pack, order: u32) -> Result<(PackName, u64), Error> {
        let sealed = pack.seal(&self.keys);
        let (name, bytes) = (PackName { order, writer: self.machine, hash: Hash::of(&sealed) }, sealed.len());
        self.given.remote.put(&name.to_string(), sealed)?;
        Ok((name, bytes as u64))
    }

    pub fn delete(&mut self, name: PackName) -> Result<(), Error> {
        self.given.remote.delete(&name.to_string())?;
        self.drop_pack(name);
        Ok(())
    }

    fn drop_pack(&mut self, name: PackName) {
        self.survey.packs.remove(&name);
        self.ledger.packs.remove(&name);
        self.ledger.flawed.remove(&name);
    }

    /// Call this before any change to the packs, so that the marker will tell of it.
    pub fn announce_change(&self) -> Result<(), Error> {
        Ok(self.given.store.write(|store| store.count_sending(self.machine))?)
    }
}

/// The salts of the scrubs that hold.
pub(crate) fn scrubs_of(archive: &Archive) -> Vec<[u8; 16]> {
    archive.fingerprints().iter().map(|fingerprint| fingerprint.salt).collect()
}

pub(crate) fn hash_of_scrubs(salts: &[[u8; 16]]) -> Hash {
    Hash::of(salts.as_flattened())
}
