//! What is on a remote, by the names alone.

use std::collections::BTreeMap;

use pifold_store::Hash;

use crate::error::Error;
use crate::ledger::{Ledger, Settled};
use crate::name::{KeyName, Marker, Name, PackName};
use crate::remote::{Listing, Remote};

/// Objects can also be lost without any machine's doing, so the markers are not trusted for ever.
const LIST_ALL_AFTER_SECS: u64 = 24 * 3600;

#[derive(Default)]
pub(crate) struct Survey {
    /// With their sizes.
    pub keys: BTreeMap<KeyName, u64>,
    pub markers: Vec<Marker>,
    /// With their sizes.
    pub packs: BTreeMap<PackName, u64>,
    /// The names that are none of pifold's.
    pub strangers: Vec<String>,
    /// When the packs were listed.
    pub listed_unix_secs: u64,
}

impl Survey {
    /// This takes one request, however many packs there are, unless another machine has changed them.
    pub fn take(remote: &dyn Remote, ledger: &Ledger, now_unix_secs: u64) -> Result<Self, Error> {
        let listing = remote.list(false)?;
        let is_whole = listing.is_whole;
        let mut survey = Self::of(listing, now_unix_secs);
        if is_whole {
            return Ok(survey);
        }
        // A page that reaches the packs has every marker.
        if let Some(Settled { news, unix_secs }) = ledger.settled
            && !survey.packs.is_empty()
            && news == survey.news()
            && now_unix_secs.abs_diff(unix_secs) < LIST_ALL_AFTER_SECS
        {
            survey.packs = ledger.packs.iter().map(|(name, summary)| (*name, summary.bytes)).collect();
            survey.listed_unix_secs = unix_secs;
            return Ok(survey);
        }
        Ok(Self::of(remote.list(true)?, now_unix_secs))
    }

    fn of(listing: Listing, listed_unix_secs: u64) -> Self {
        let mut survey = Self { listed_unix_secs, ..Self::default() };
        for entry in listing.entries {
            match Name::parse(&entry.name) {
                Some(Name::Key(name)) => _ = survey.keys.insert(name, entry.bytes),
                Some(Name::Marker(marker)) => survey.markers.push(marker),
                Some(Name::Pack(name)) => _ = survey.packs.insert(name, entry.bytes),
                None if is_housekeeping(&entry.name) => {}
                None => survey.strangers.push(entry.name),
            }
        }
        survey.markers.sort();
        survey.strangers.sort();
        survey
    }

    /// It changes when any machine has changed the packs.
    pub fn news(&self) -> Hash {
        let revisions =
            BTreeMap::from_iter(self.markers.iter().map(|marker| (marker.machine, marker.revision)));
        Hash::of(&pifold_log::encode(&(revisions, &self.keys)))
    }
}

/// What file systems, and the programs that carry folders about, leave in them.
fn is_housekeeping(name: &str) -> bool {
    name.is_empty()
        || name.starts_with('.')
        || ["lost+found/", "desktop.ini", "Thumbs.db", "Icon\r"].contains(&name)
}
