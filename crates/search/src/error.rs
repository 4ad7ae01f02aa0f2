//! What can go wrong with a query or an index.

use crate::query::QUERY_LIMIT_CHARS;

/// Why a search could not be made.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The query is past the limit.
    #[error("the query is over the limit of {QUERY_LIMIT_CHARS} characters; keep its most telling words")]
    LongQuery,
    /// A regular expression does not compile.
    #[error("not a regular expression: {0}")]
    Pattern(String),
    /// The index's files do not hold together.
    #[error("the keyword index is damaged: {0}")]
    Damaged(String),
    /// tantivy failed.
    #[error("the keyword index failed: {0}")]
    Index(#[from] tantivy::TantivyError),
    /// The index's files could not be read or written.
    #[error("the keyword index failed: {0}")]
    Io(#[from] std::io::Error),
}
