//! Finds a secret in a session's lines, however a line spells it, and blanks it. Nothing here does I/O.
//!
//! Only a [`Secret`] holds the text. Its [`Fingerprint`] is what is sent and stored, and a [`Sieve`] needs no more.
//! `store-format/scrubs.md` specifies both.
//!
//! This crate is internal: it may change in any release.
//!
//! ```
//! use pifold_scrub::{Secret, Sieve};
//!
//! let sieve = Sieve::of([&Secret::new("pa\"ss-0123456789")?.fingerprint([7; 16])]);
//! let mut line = br#"{"text":"KEY=pa\"ss-0123456789"}"#.to_vec();
//! sieve.blank(&mut line);
//! assert_eq!(line, br#"{"text":"KEY=[scrubbed]*******"}"#);
//! # Ok::<(), pifold_scrub::Unfit>(())
//! ```

mod blank;
mod fingerprint;
mod letters;
mod secret;
mod sieve;

pub use blank::are_alike_but_for_scrubs;
pub use fingerprint::{Fingerprint, Print};
pub use secret::{Secret, Unfit};
pub use sieve::Sieve;
