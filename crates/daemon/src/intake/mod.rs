//! Taking session files into the store, in the background.

use std::path::{Path, PathBuf};

use crossbeam_channel::{Receiver, Sender};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::daemon::{Daemon, Progress};
use crate::{Config, Error};

const QUEUE_LIMIT: usize = 1024;

/// What to take in.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    /// These files and folders, or with none Pi's own.
    Index(Vec<PathBuf>),
}

pub(crate) struct State {
    sender: Sender<Option<PathBuf>>,
    receiver: Receiver<Option<PathBuf>>,
}

impl State {
    pub fn new(_config: &Config) -> Self {
        let (sender, receiver) = crossbeam_channel::bounded(QUEUE_LIMIT);
        Self { sender, receiver }
    }

    /// An extension is working on this file. This is called on every turn, and never waits.
    pub fn report(&self, file: &Path) {
        let _ = self.sender.try_send(Some(file.to_owned()));
    }

    /// Has [`run`] look whether the daemon is stopping.
    pub fn wake(&self) {
        let _ = self.sender.try_send(None);
    }
}

/// The thread's work, until the daemon stops.
pub(crate) fn run(daemon: &Daemon) {
    while !(daemon.activity.is_stopping() && daemon.intake.receiver.is_empty()) {
        if let Ok(Some(file)) = daemon.intake.receiver.recv() {
            let _busy = daemon.activity.busy();
            let taken = daemon.store.write().take(&file);
            daemon.problems.note("intake", taken);
        }
    }
}

pub(crate) fn answer(daemon: &Daemon, Request::Index(paths): Request, _: Progress) -> Result<Value, Error> {
    let mut taken = 0;
    for entry in paths.iter().flat_map(walkdir::WalkDir::new).flatten() {
        taken += usize::from(daemon.store.write().take(entry.path()).is_ok());
    }
    Ok(json!(taken))
}
