//! The name of an object.

use std::fmt;
use std::str::FromStr;

use bincode::{Decode, Encode};

/// A BLAKE3 hash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Encode, Decode)]
pub struct Hash(pub [u8; 32]);

impl Hash {
    /// The hash of `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).into())
    }

    /// The next link of a chain whose head is `self`.
    pub fn then(self, next: Self) -> Self {
        Self::of([self.0, next.0].as_flattened())
    }

    /// The first `N` bytes.
    pub fn short<const N: usize>(self) -> [u8; N] {
        std::array::from_fn(|index| self.0[index])
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        blake3::Hash::from(self.0).fmt(f)
    }
}

impl FromStr for Hash {
    type Err = String;

    fn from_str(hex: &str) -> Result<Self, String> {
        let hash = blake3::Hash::from_hex(hex.trim());
        hash.map(|hash| Self(hash.into())).map_err(|_| format!("{hex:?} is not a hash of 64 hex digits"))
    }
}
