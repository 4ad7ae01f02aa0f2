//! Search by meaning.

use crate::{Error, Filter, Hit, Query, Snapshot};

/// What a query means.
pub enum Meaning {}

/// The hits, best first.
pub fn fuse<'a>(
    snapshot: &'a Snapshot,
    query: &'a Query,
    filter: &'a Filter,
    _meaning: Option<&Meaning>,
) -> Result<impl Iterator<Item = Result<Hit, Error>> + 'a, Error> {
    snapshot.search(query, filter)
}
