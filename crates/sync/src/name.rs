//! The names of a remote's objects. They tell who wrote when, and nothing else.
//!
//! Keys sort before markers, and those before packs. So the first page of a listing shows whether there is news.

use std::fmt;

use bincode::{Decode, Encode};
use pifold_store::Hash;
use pifold_store::exchange::MachineId;

pub(crate) enum Name {
    Key(KeyName),
    Marker(Marker),
    Pack(PackName),
}

/// A key is named by the hash of its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub(crate) struct KeyName(pub Hash);

/// An empty object, by which a machine says that it has been here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Marker {
    pub machine: MachineId,
    /// It rises whenever that machine has changed the packs.
    pub revision: u64,
    pub unix_secs: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub(crate) struct PackName {
    /// Packs that are read in this order seldom have to be read twice. Nothing else depends on it.
    pub order: u32,
    pub writer: MachineId,
    /// Of its bytes, as they are on the remote.
    pub hash: Hash,
}

impl Name {
    /// `None` unless pifold could have written just that.
    pub fn parse(text: &str) -> Option<Self> {
        let (name, written) = match Vec::from_iter(text.split('-'))[..] {
            ["key", hash] => {
                let key = KeyName(hash.parse().ok()?);
                (Self::Key(key), key.to_string())
            }
            ["machine", machine, revision, secs] => {
                let (machine, revision, unix_secs) =
                    (machine.parse().ok()?, revision.parse().ok()?, secs.parse().ok()?);
                let marker = Marker { machine, revision, unix_secs };
                (Self::Marker(marker), marker.to_string())
            }
            ["pack", order, writer, hash] => {
                let pack = PackName {
                    order: order.parse().ok()?,
                    writer: writer.parse().ok()?,
                    hash: hash.parse().ok()?,
                };
                (Self::Pack(pack), pack.to_string())
            }
            _ => return None,
        };
        if written == text { Some(name) } else { None }
    }
}

impl fmt::Display for KeyName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "key-{}", self.0)
    }
}

impl fmt::Display for Marker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "machine-{}-{}-{}", self.machine, self.revision, self.unix_secs)
    }
}

impl fmt::Display for PackName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "pack-{:010}-{}-{}", self.order, self.writer, self.hash)
    }
}
