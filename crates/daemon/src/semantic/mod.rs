//! Search by meaning: one thread embeds the log in the background, and queries are embedded beside it.
//!
//! Each has a `pifold-embed` of its own, so a query never waits behind a batch, nor runs at its low priority.

mod diagnosis;
mod embedder;
mod launch;
mod plan;
mod query;
mod reading;
mod status;
mod trouble;
mod upkeep;
mod worker;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};
use parking_lot::Mutex;
use pifold_search::meaning::Index;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use self::diagnosis::{Diagnosis, diagnose};
use self::launch::Launch;
use self::plan::Pace;
pub(crate) use self::query::{caveat, meaning_of};
pub(crate) use self::status::status;
pub use self::status::{Download, Phase, Status};
use self::trouble::Trouble;
pub use self::upkeep::check;
pub(crate) use self::upkeep::purge;
pub(crate) use self::worker::run;
use crate::daemon::{Daemon, Progress};
use crate::protocol::Open;
use crate::{Config, Error};

/// How many of the sessions that Pi opened last go before all others.
const OPEN_SESSIONS: usize = 8;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

/// What to do about the search by meaning.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Request {
    /// Embed all that is stored, on every core. Each line of progress, and the answer, is a [`Status`].
    Complete {
        /// Whether the model may be downloaded.
        may_download: bool,
    },
}

pub(crate) struct State {
    folder: PathBuf,
    /// `None` until the folder has been read. Never ask for the store's lock while holding this.
    index: Mutex<Option<Option<Arc<Index>>>>,
    shared: Mutex<Shared>,
    /// How many people are waiting for the work to end.
    waiting: AtomicUsize,
    asking: query::Asking,
    wakes: (Sender<()>, Receiver<()>),
}

/// What the worker and the requests tell each other.
#[derive(Default)]
struct Shared {
    may_download: bool,
    open_files: Vec<PathBuf>,
    /// Rises when it is worth starting afresh, whatever went wrong before.
    round: u64,
    /// What holds the worker up.
    trouble: Option<(Launch, Trouble)>,
    download: Option<Download>,
    /// What computed last, and why.
    device: Option<String>,
    pace: Pace,
    /// A query found that the model's files are no longer those of the index.
    is_model_changed: bool,
}

impl State {
    pub fn new(config: &Config) -> Self {
        Self {
            folder: folder_in(&config.store),
            index: Mutex::default(),
            shared: Mutex::default(),
            waiting: AtomicUsize::new(0),
            asking: query::Asking::default(),
            wakes: crossbeam_channel::bounded(1),
        }
    }

    /// Has [`run`] look at the store, the settings, and whether the daemon is stopping.
    pub fn wake(&self) {
        let _ = self.wakes.0.try_send(());
    }

    /// The index, of whichever model. One that cannot be opened is made anew by the worker.
    fn any_index(&self) -> Option<Arc<Index>> {
        self.index
            .lock()
            .get_or_insert_with(|| Index::open(&self.folder).ok().flatten().map(Arc::new))
            .clone()
    }

    fn index_of(&self, launch: &Launch) -> Option<Arc<Index>> {
        self.any_index().filter(|index| index.model().name == launch.model)
    }

    fn trouble_of(&self, launch: &Launch) -> Option<Trouble> {
        self.shared.lock().trouble.clone().filter(|(with, _)| with == launch).map(|(_, trouble)| trouble)
    }

    /// Has the worker try again at once, if anything held it up.
    fn retry(&self, may_download: bool) {
        let mut shared = self.shared.lock();
        shared.may_download |= may_download;
        shared.round += 1;
        shared.trouble = None;
        self.wake();
    }
}

fn folder_in(store: &Path) -> PathBuf {
    store.join("derived/meaning")
}

pub(crate) fn session_opened(daemon: &Daemon, open: &Open) {
    let mut shared = daemon.semantic.shared.lock();
    shared.open_files.retain(|file| Some(file) != open.caller.file.as_ref());
    shared.open_files.splice(..0, open.caller.file.clone());
    shared.open_files.truncate(OPEN_SESSIONS);
    // A permission ends with the next Pi that gives none, so that `pi -p` starts no download.
    shared.may_download = false;
    drop(shared);
    daemon.semantic.retry(open.may_download);
}

/// The person has run `/fold semantic on` or `off`, and the settings already say so.
pub(crate) fn switched(daemon: &Daemon, is_on: bool) {
    daemon.semantic.retry(is_on && !daemon.config.is_offline);
}

pub(crate) fn answer(daemon: &Daemon, request: Request, progress: Progress) -> Result<Value, Error> {
    let Request::Complete { may_download } = request;
    daemon.semantic.waiting.fetch_add(1, Ordering::Relaxed);
    daemon.semantic.retry(may_download);
    let outcome = await_completion(daemon, progress);
    daemon.semantic.waiting.fetch_sub(1, Ordering::Relaxed);
    outcome
}

fn await_completion(daemon: &Daemon, progress: Progress) -> Result<Value, Error> {
    loop {
        let status = status(daemon);
        match status.state {
            Phase::Ready => return Ok(json!(status)),
            Phase::Off => {
                return Err(Error::refused("search by meaning is off; set \"semantic\" in pifold.json"));
            }
            Phase::Unavailable => return Err(Error::refused(format_args!("search by meaning is {status}"))),
            Phase::Downloading | Phase::Embedding => progress(json!(status))?,
        }
        if daemon.activity.stops_within(PROGRESS_INTERVAL) {
            return Err(Error::refused("the daemon was stopped; run this again to go on from here"));
        }
    }
}
