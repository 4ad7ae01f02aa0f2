//! The few things that an exchange asks of a remote, so that tests can make each of them fail.

use crate::error::Error;

/// A flat set of named objects. A change may reach other machines late, in part, or out of order.
pub trait Remote: Sync {
    /// What people call it.
    fn name(&self) -> String;
    /// Its objects: all of them if `is_whole_wanted`, and else those that one request gives, first by name.
    fn list(&self, is_whole_wanted: bool) -> Result<Listing, Error>;
    /// An object's bytes, unless it is gone.
    fn get(&self, name: &str) -> Result<Option<Vec<u8>>, Error>;
    /// Adds an object, durably.
    fn put(&self, name: &str, bytes: Vec<u8>) -> Result<(), Error>;
    /// Removes an object, if it is there.
    fn delete(&self, name: &str) -> Result<(), Error>;
}

/// What [`Remote::list`] gives.
#[derive(Debug)]
pub struct Listing {
    /// In any order.
    pub entries: Vec<Entry>,
    /// Whether there are no others.
    pub is_whole: bool,
}

/// One object of a listing.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Its name.
    pub name: String,
    /// Its size.
    pub bytes: u64,
}
