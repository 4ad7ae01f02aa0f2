//! How things stood after the last exchange, for `status` and `doctor`.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;
use pifold_settings::Memo;
use pifold_store::Archive;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::name::Marker;
use crate::report::{Report, Skipped};

/// The first few say enough.
const SKIPPED_LIMIT: usize = 20;

/// It is empty if the store has never synced.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Standing {
    /// The remote.
    pub remote: String,
    /// Those that use it, the latest first.
    pub machines: Vec<Machine>,
    /// Some of what was passed over.
    pub skipped: Vec<Skipped>,
}

/// One machine of a remote.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Machine {
    /// What people call it.
    pub name: String,
    /// Whether it is this one.
    #[serde(rename = "own")]
    pub is_own: bool,
    /// By its own clock, in ISO 8601. Another machine's may be a few minutes early.
    pub last_exchange: String,
}

impl Standing {
    /// That of the store at `store`.
    pub fn load(store: &Path) -> Self {
        memo(store).load()
    }

    pub(crate) fn of(report: &Report, markers: &[Marker], archive: &Archive, now_unix_secs: u64) -> Self {
        let mut latest = BTreeMap::from_iter(markers.iter().map(|marker| (marker.machine, marker.unix_secs)));
        latest.extend(archive.machine().map(|own| (own, now_unix_secs)));
        let mut machines = Vec::new();
        for (machine, secs) in latest {
            let time = Timestamp::from_second(secs.cast_signed()).unwrap_or_default();
            let (name, is_own) = (archive.machine_name(machine), Some(machine) == archive.machine());
            machines.push(Machine { name, is_own, last_exchange: time.to_string() });
        }
        machines.sort_by(|one, other| {
            (other.is_own, &other.last_exchange).cmp(&(one.is_own, &one.last_exchange))
        });
        let skipped = report.skipped.iter().take(SKIPPED_LIMIT).cloned().collect();
        Self { remote: report.remote.clone(), machines, skipped }
    }

    pub(crate) fn save(&self, store: &Path) -> Result<(), Error> {
        memo(store).save(self).map_err(Error::Refused)
    }
}

fn memo(store: &Path) -> Memo<Standing> {
    Memo::named("sync.json", store)
}
