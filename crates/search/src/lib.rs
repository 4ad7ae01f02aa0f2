//! Search over session entries, by keyword and by meaning.

pub mod meaning;
