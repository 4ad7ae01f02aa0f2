//! How a digest is encoded.

use std::marker::PhantomData;

use bincode::{Decode, Encode};

/// Small numbers take one byte, which halves a digest. It needs no limit, since only what has its hash is read.
const ENCODING: bincode::config::Configuration = bincode::config::standard();

/// A part of a digest that stays encoded until it is asked for. Decoding takes longer than reading the file does.
#[derive(Debug, Encode, Decode)]
pub struct Packed<T> {
    bytes: Vec<u8>,
    content: PhantomData<T>,
}

impl<T: Encode + Decode<()>> Packed<T> {
    /// Encodes `value`.
    pub fn of(value: &T) -> Self {
        Self { bytes: encode(value), content: PhantomData }
    }

    /// Decodes it.
    pub fn unpack(&self) -> T {
        decode(&self.bytes).expect("a digest is read only if it has its hash, and is of this version")
    }
}

pub(crate) fn encode(value: &impl Encode) -> Vec<u8> {
    bincode::encode_to_vec(value, ENCODING).expect("encoding to memory cannot fail")
}

pub(crate) fn decode<T: Decode<()>>(bytes: &[u8]) -> Option<T> {
    Some(bincode::decode_from_slice(bytes, ENCODING).ok()?.0)
}
