//! What a store knows of one remote. It is a cache: without it, every pack is read again.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use bincode::{Decode, Encode};
use pifold_store::Hash;

use crate::error::Error;
use crate::name::{KeyName, PackName};
use crate::pack::Flaw;
use crate::summary::{Refusal, Summary};

/// Raise the number with any change to what the file holds.
const FORMAT: &[u8] = b"pifold ledger 1";

#[derive(Default, Encode, Decode)]
pub(crate) struct Ledger {
    /// As the remote has them, under the passphrase. If it loses one, that is put back.
    pub keys: BTreeMap<KeyName, Vec<u8>>,
    pub packs: BTreeMap<PackName, Summary>,
    pub flawed: BTreeMap<PackName, Flawed>,
    /// The last listing of which every pack was read.
    pub settled: Option<Settled>,
    /// The hash of all that the refusals and the flaws depended on.
    terms: Hash,
}

#[derive(Clone, Copy, Encode, Decode)]
pub(crate) struct Flawed {
    pub flaw: Flaw,
    pub bytes: u64,
    pub tried_unix_secs: u64,
}

#[derive(Clone, Copy, Encode, Decode)]
pub(crate) struct Settled {
    /// The hash of what its markers said.
    pub news: Hash,
    pub unix_secs: u64,
}

impl Ledger {
    /// One that is missing or damaged is empty.
    pub fn load(store: &Path, remote: &str) -> Self {
        let bytes = fs::read(path_of(store, remote)).unwrap_or_default();
        match bytes.split_first_chunk() {
            Some((check, rest)) if *check == check_of(rest) => pifold_log::decode(rest).unwrap_or_default(),
            _ => Self::default(),
        }
    }

    /// Writes only if something has changed.
    pub fn save(&self, store: &Path, remote: &str) -> Result<(), Error> {
        let (path, encoded) = (path_of(store, remote), pifold_log::encode(self));
        let bytes = [&check_of(&encoded)[..], &encoded].concat();
        if fs::read(&path).is_ok_and(|had| had == bytes) {
            return Ok(());
        }
        replace(&path, &bytes)
            .map_err(|cause| Error::Refused(format!("cannot write {}: {cause}", path.display())))
    }

    /// If the `terms` have changed, whatever was passed over gets another chance.
    pub fn follow(&mut self, terms: Hash) {
        if std::mem::replace(&mut self.terms, terms) == terms {
            return;
        }
        for flawed in self.flawed.values_mut() {
            flawed.tried_unix_secs = 0;
        }
        for file in self.packs.values_mut().flat_map(|summary| &mut summary.files) {
            file.refusal.take_if(|refusal| *refusal == Refusal::Unwanted);
        }
    }

    /// The place after every pack that is known.
    pub fn next_order(&self) -> u32 {
        self.packs.last_key_value().map_or(0, |(name, _)| name.order).saturating_add(1)
    }
}

fn path_of(store: &Path, remote: &str) -> PathBuf {
    store.join(format!("derived/remote-{:.16}", Hash::of(remote.as_bytes()).to_string()))
}

fn check_of(encoded: &[u8]) -> [u8; 32] {
    Hash::of(FORMAT).then(Hash::of(encoded)).0
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().expect("it is in `derived`");
    // Not its parents, or a store that the person has just deleted would come back.
    if let Err(cause) = fs::create_dir(folder)
        && cause.kind() != ErrorKind::AlreadyExists
    {
        return Err(cause);
    }
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}
