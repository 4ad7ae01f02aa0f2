//! Following an exchange from another thread, and stopping it.

use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::error::Error;

/// There is one for each exchange.
#[derive(Default)]
pub struct Watch {
    progress: Mutex<Progress>,
    is_stopped: AtomicBool,
}

/// How far the current phase has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    /// What is being done.
    pub phase: Phase,
    /// How much of it is done.
    pub done_bytes: u64,
    /// About how much there is in all.
    pub all_bytes: u64,
}

/// The parts of an exchange.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Phase {
    /// Listing the remote, and opening its key.
    #[default]
    Connecting,
    /// Taking packs in.
    Receiving,
    /// Writing packs.
    Sending,
    /// Replacing packs that hold what was forgotten or scrubbed, or that are small.
    Cleaning,
}

impl Watch {
    /// How it stands now.
    pub fn progress(&self) -> Progress {
        *self.progress.lock()
    }

    /// Has the exchange end with [`Error::Stopped`].
    pub fn stop(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }

    pub(crate) fn go_on(&self) -> Result<(), Error> {
        if self.is_stopped.load(Ordering::Relaxed) { Err(Error::Stopped) } else { Ok(()) }
    }

    pub(crate) fn begin(&self, phase: Phase, all_bytes: u64) {
        *self.progress.lock() = Progress { phase, done_bytes: 0, all_bytes };
    }

    pub(crate) fn advance(&self, bytes: u64) {
        let mut progress = self.progress.lock();
        progress.done_bytes = progress.all_bytes.min(progress.done_bytes + bytes);
    }
}
