//! A cut's summary, as the page shows it.

use pifold_fold::text::secrets;
use pifold_session::Position;

use super::outline::{Heading, headings};
use super::pointers;
use crate::Cut;

/// The default stands for what came before the first cut.
#[derive(Default)]
pub struct Summary {
    /// With its secrets masked.
    pub text: String,
    /// Each with its offset in bytes. Only pifold writes any.
    pub pointers: Vec<(usize, Position)>,
    is_pifolds: bool,
}

impl Summary {
    pub fn of(cut: &Cut) -> Self {
        let (text, is_pifolds) = (secrets::mask(&cut.summary).into_owned(), cut.record.is_some());
        let pointers = if is_pifolds { pointers::find(&text) } else { Vec::new() };
        Self { text, pointers, is_pifolds }
    }

    pub fn headings(&self) -> Vec<Heading<'_>> {
        headings(&self.text, self.is_pifolds)
    }

    /// Where the pointers start, in UTF-16, which is how JavaScript measures strings.
    pub fn pointer_offsets(&self) -> Vec<usize> {
        let (mut offsets, mut bytes, mut units) = (Vec::new(), 0, 0);
        for &(at, _) in &self.pointers {
            units += self.text[bytes..at].encode_utf16().count();
            bytes = at;
            offsets.push(units);
        }
        offsets
    }
}
