//! The terms of the words that came by lately. Indexing asks for every word of every entry, so an answer here
//! takes one cache line and no call.

use std::ops::Range;

use super::postings::TermNumber;

const KEY_BYTES: usize = 32;
const SLOT_BITS: u32 = 14;
const MOST_TERMS: usize = 7;

/// The bytes of this from `KEY_BYTES - n` on keep the first `n` bytes of a key.
static KEPT: [[u8; KEY_BYTES]; 2] = [[0xff; KEY_BYTES], [0; KEY_BYTES]];

/// A word's bytes, and then zeros.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Key([u128; 2]);

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Slot {
    key: Key,
    terms: [TermNumber; MOST_TERMS],
    count: u8,
}

/// Each word has one slot that it can be in, and pushes out whichever was there.
#[derive(Clone, Default)]
pub(super) struct Recent {
    /// Empty until the first word, since tantivy makes a copy for every field.
    slots: Vec<Slot>,
}

impl Key {
    /// The key for the bytes `span` of `text`, unless they are too many, or too near its end to load at once.
    #[inline]
    pub fn of(text: &str, span: Range<usize>) -> Option<Self> {
        let mask = KEPT.as_flattened()[KEY_BYTES.checked_sub(span.len())?..].first_chunk()?;
        let chunk = text.as_bytes()[span.start..].first_chunk()?;
        let half = |bytes: &[u8; KEY_BYTES], index: usize| u128::from_le_bytes(bytes.as_chunks().0[index]);
        Some(Self([half(chunk, 0) & half(mask, 0), half(chunk, 1) & half(mask, 1)]))
    }

    #[inline]
    fn slot(self) -> usize {
        const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
        let folded = self.0[0] ^ self.0[1].rotate_left(29);
        let mixed = (folded as u64 ^ ((folded >> 64) as u64).rotate_left(23)).wrapping_mul(GOLDEN);
        (mixed >> (u64::BITS - SLOT_BITS)) as usize
    }
}

impl Recent {
    #[inline]
    pub fn terms(&self, key: Key) -> Option<&[TermNumber]> {
        let slot = self.slots.get(key.slot()).filter(|slot| slot.key == key)?;
        slot.terms.get(..usize::from(slot.count))
    }

    pub fn remember(&mut self, key: Key, terms: &[TermNumber]) {
        if terms.len() > MOST_TERMS {
            return;
        }
        self.slots.resize(1 << SLOT_BITS, Slot::default());
        let mut slot = Slot { key, count: terms.len() as u8, ..Slot::default() };
        slot.terms[..terms.len()].copy_from_slice(terms);
        self.slots[key.slot()] = slot;
    }
}
