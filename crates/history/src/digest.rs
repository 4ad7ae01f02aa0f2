//! All that is kept of a session for the questions of this crate.

use std::collections::BTreeSet;

use bincode::{Decode, Encode};
use pifold_index::Packed;
use pifold_session::Session;

use crate::charges::Charges;
use crate::edits::{Writing, writings};

/// A session's charges and edits. A question unpacks only what it needs.
#[derive(Debug, Encode, Decode)]
pub struct Digest {
    pub(crate) charges: Packed<Charges>,
    /// Each [`Writing::path`], once.
    pub(crate) paths: Vec<String>,
    pub(crate) writings: Packed<Vec<Writing>>,
}

impl pifold_index::Digest for Digest {
    const VERSION: u32 = 2;

    fn of(session: &Session) -> Self {
        let writings = writings(session);
        let paths = BTreeSet::from_iter(writings.iter().map(|writing| &writing.path));
        Self {
            charges: Packed::of(&Charges::of(session)),
            paths: paths.into_iter().cloned().collect(),
            writings: Packed::of(&writings),
        }
    }
}
