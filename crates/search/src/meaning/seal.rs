//! Records with checksums. A checksum is keyed, so a record of another model or version never passes for sound.

use bincode::{Decode, Encode};

const CHECKSUM_BYTES: usize = 8;
/// A length, and its complement, which tells a damaged length from a write that was cut short.
const HEADER_BYTES: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Seal([u8; 32]);

impl Seal {
    pub const OVERHEAD_BYTES: usize = CHECKSUM_BYTES;

    pub fn new(format: &str, owner: &str) -> Self {
        Self(blake3::derive_key(format, owner.as_bytes()))
    }

    /// Appends a record whose reader knows its length.
    pub fn write(self, payload: &[u8], out: &mut Vec<u8>) {
        out.extend_from_slice(payload);
        out.extend_from_slice(&blake3::keyed_hash(&self.0, payload).as_bytes()[..CHECKSUM_BYTES]);
    }

    pub fn read(self, record: &[u8]) -> Option<&[u8]> {
        let (payload, checksum) = record.split_last_chunk::<CHECKSUM_BYTES>()?;
        blake3::keyed_hash(&self.0, payload).as_bytes().starts_with(checksum).then_some(payload)
    }

    /// A record of any length.
    pub fn frame(self, value: &impl Encode) -> Vec<u8> {
        let payload =
            bincode::encode_to_vec(value, bincode::config::legacy()).expect("memory takes any value");
        let length = (payload.len() + CHECKSUM_BYTES) as u32;
        let mut frame = [length.to_le_bytes(), (!length).to_le_bytes()].concat();
        self.write(&payload, &mut frame);
        frame
    }

    /// The values of the frames in `bytes`, and why they end.
    pub fn frames<T: Decode<()>>(self, mut bytes: &[u8]) -> (Vec<T>, End) {
        let mut values = Vec::new();
        while let Some((header, rest)) = bytes.split_first_chunk::<HEADER_BYTES>() {
            let header = u64::from_le_bytes(*header);
            if header as u32 != !(header >> 32) as u32 {
                return (values, End::Damaged);
            }
            let Some((record, rest)) = rest.split_at_checked(header as u32 as usize) else { break };
            let decode = |payload| bincode::decode_from_slice(payload, bincode::config::legacy()).ok();
            let Some((value, _)) = self.read(record).and_then(decode) else { return (values, End::Damaged) };
            values.push(value);
            bytes = rest;
        }
        (values, if bytes.is_empty() { End::Clean } else { End::Torn })
    }
}

/// How a file of records reads, from the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum End {
    Clean,
    /// Its last write was cut short, as a crash leaves it.
    Torn,
    Damaged,
}
