//! From text to terms, the same way for entries, queries and snippets.
//!
//! A text is a row of words, each at one position. A word gives one term for each of its parts and, if it has
//! several, one for the whole: `rotateToken` gives `rotat`, `token` and `rotatetoken`. In a script without
//! spaces each character is a word, and its whole is the pair that it forms with the next.

mod postings;
mod recent;
mod runs;
mod terms;
mod tokenizer;
mod words;

pub(crate) use terms::{Analyzer, is_hash};
pub(crate) use tokenizer::CodeTokenizer;
pub(crate) use words::{Word, Words, escape_bytes};
