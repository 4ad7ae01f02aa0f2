//! A pack: what one object on a remote holds. It needs no other pack to be read.

use std::collections::BTreeMap;
use std::fmt;
use std::io::Read;

use bincode::{Decode, Encode};
use pifold_store::Hash;
use pifold_store::exchange::{Notice, Share, SharedId, Stretch};

use crate::keys::Keys;
use crate::name::PackName;
use crate::vectors::Provenance;

const VERSION: u32 = 1;
const ZSTD_LEVEL: i32 = 3;
/// Packed or plain. It has room for a full pack, and then a line at its own limit.
pub(crate) const LIMIT_BYTES: u64 = 128 << 20;

#[derive(Default, Encode, Decode)]
pub(crate) struct Pack {
    pub notices: Vec<Notice>,
    /// The packs that its writer found damaged. Others then read them again, and send anew what they held.
    pub doubts: Vec<PackName>,
    pub shares: Vec<Share>,
    pub vectors: Vec<(Provenance, Vec<u8>)>,
}

/// Why an object that is named as a pack is of no use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub(crate) enum Flaw {
    Damaged,
    OtherKey,
    Newer,
    Malformed,
    Unreadable,
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Damaged => {
                "it is damaged or half-written; a machine that has its sessions sends them again"
            }
            Self::OtherKey => "it was not made with this remote's key",
            Self::Newer => "a newer pifold wrote it; upgrade this one",
            Self::Malformed => "it is no pack of pifold's",
            Self::Unreadable => "it cannot be read; check its permissions, and that it is not online-only",
        })
    }
}

impl Pack {
    /// Its bytes on the remote.
    pub fn seal(&self, keys: &Keys) -> Vec<u8> {
        let packed = zstd::bulk::compress(&pifold_log::encode(self), ZSTD_LEVEL);
        keys.encrypt(
            &[&VERSION.to_le_bytes()[..], &packed.expect("compressing into memory cannot fail")].concat(),
        )
    }

    pub fn open(name: PackName, bytes: &[u8], keys: &Keys) -> Result<Self, Flaw> {
        if Hash::of(bytes) != name.hash {
            return Err(Flaw::Damaged);
        }
        let plain = keys.decrypt(bytes).map_err(|_| Flaw::OtherKey)?;
        match plain.split_first_chunk() {
            Some((version, _)) if u32::from_le_bytes(*version) > VERSION => Err(Flaw::Newer),
            Some((_, packed)) => Self::unpack(packed).ok_or(Flaw::Malformed),
            None => Err(Flaw::Malformed),
        }
    }

    fn unpack(packed: &[u8]) -> Option<Self> {
        let mut encoded = Vec::new();
        zstd::Decoder::with_buffer(packed).ok()?.take(LIMIT_BYTES).read_to_end(&mut encoded).ok()?;
        pifold_log::decode(&encoded).filter(|pack: &Self| {
            pack.notices.iter().all(Notice::is_well_formed) && pack.shares.iter().all(Share::is_well_formed)
        })
    }

    pub fn is_empty(&self) -> bool {
        self.notices.is_empty() && self.shares.is_empty() && self.vectors.is_empty()
    }

    /// The size of its lines and vectors.
    pub fn content_bytes(&self) -> u64 {
        let lines = self.shares.iter().flat_map(|share| &share.stretches).map(|stretch| stretch.bytes.len());
        lines.chain(self.vectors.iter().map(|(_, bytes)| bytes.len())).sum::<usize>() as u64
    }

    /// One that says all that `packs` do, with each file once.
    pub fn merged(packs: Vec<Self>) -> Self {
        let (mut merged, mut notices) = (Self::default(), BTreeMap::new());
        let mut shares = BTreeMap::<SharedId, Vec<Share>>::new();
        for pack in packs {
            for notice in pack.notices {
                notice.join(&mut notices);
            }
            for share in pack.shares {
                shares.entry(share.label.id).or_default().push(share);
            }
            merged.vectors.extend(pack.vectors);
        }
        merged.vectors.sort_by_key(|(provenance, _)| provenance.embedded.lines.start);
        merged.notices = notices.into_values().collect();
        merged.shares = shares.into_values().filter_map(merged_share).collect();
        merged
    }
}

fn merged_share(shares: Vec<Share>) -> Option<Share> {
    let mut label = shares.iter().map(|share| &share.label).max_by_key(|label| label.revision)?.clone();
    label.project =
        shares.iter().filter_map(|share| share.label.project.clone()).max_by_key(|it| it.revision);
    let mut parts = Vec::from_iter(shares.into_iter().flat_map(|share| share.stretches));
    parts.sort_by_key(|part| (part.generation, part.start, part.bytes.len()));
    let mut stretches: Vec<Stretch> = Vec::new();
    for part in parts {
        match stretches.last_mut() {
            Some(last) if (last.generation, last.extent().end) == (part.generation, part.start) => {
                // The part starts with the line that was unfinished, if there was one.
                last.bytes.truncate((part.start.bytes - last.start.bytes) as usize);
                last.bytes.extend(part.bytes);
            }
            _ => stretches.push(part),
        }
    }
    Some(Share { label, stretches })
}
