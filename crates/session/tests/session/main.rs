//! The reader, on files as Pi, crashes and editors leave them.

mod content_hash;
mod damage;
mod entries;
mod growth;
mod outlines;
mod support;
mod tokens;
mod tree;
mod versions;
