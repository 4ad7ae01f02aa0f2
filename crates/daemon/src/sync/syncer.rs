//! One exchange at a time, on a thread that is followed and can be stopped.

use std::panic::resume_unwind;
use std::thread;
use std::time::{Duration, SystemTime};

use crossbeam_channel::RecvTimeoutError;
use parking_lot::Mutex;
use pifold_index::VectorSharing;
use pifold_sync::{
    Bucket, Error, Exchange, Keyring, Limits, Location, Phase, Progress, Report, Secrets, Standing, Watch,
};
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::scrub;
use crate::storage::Storage;

const TICK: Duration = Duration::from_millis(200);

pub(crate) struct Syncer {
    /// Held for each exchange. It keeps the keys that were opened, since that is slow.
    turn: Mutex<Option<Keyring>>,
    /// Those that the daemon started with, or the last with which a person has reached the remote of the settings.
    secrets: Mutex<Secrets>,
    progress: Mutex<Option<Progress>>,
    offline: Mutex<Option<String>>,
}

/// How syncing stands.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SyncStatus {
    /// The remote, and what the last exchange with it showed.
    #[serde(flatten)]
    pub standing: Standing,
    /// Whether the daemon syncs with it by itself.
    pub automatic: bool,
    /// The exchange that is under way.
    pub progress: Option<Progress>,
    /// Why the remote could not be reached when that was last tried.
    pub offline: Option<String>,
    /// Why the daemon cannot sync, if that needs the person.
    pub problem: Option<String>,
}

/// One exchange that is to be made.
pub(super) struct Errand<'a> {
    pub location: &'a Location,
    pub secrets: &'a Secrets,
    pub is_asked_for: bool,
}

/// The remote that the setting `sync` names.
pub(super) fn remote_of_settings(context: &Context) -> Option<Result<Location, String>> {
    let text = context.settings().sync.clone()?;
    Some(Location::parse(&text, |folder| context.config.resolve(folder)))
}

impl Syncer {
    pub fn new(secrets: Secrets) -> Self {
        Self {
            turn: Mutex::default(),
            secrets: Mutex::new(secrets),
            progress: Mutex::default(),
            offline: Mutex::default(),
        }
    }

    pub(super) fn secrets(&self) -> Secrets {
        self.secrets.lock().clone()
    }

    /// `None` if the store has never synced, and is not meant to.
    pub fn status(&self, context: &Context) -> Option<SyncStatus> {
        let (mut standing, automatic) = (Standing::load(&context.config.store), remote_of_settings(context));
        if let Some(Ok(location)) = &automatic
            && location.to_string() != standing.remote
        {
            standing = Standing { remote: location.to_string(), ..Standing::default() };
        }
        if standing.remote.is_empty() && automatic.is_none() {
            return None;
        }
        let (progress, offline) = (*self.progress.lock(), self.offline.lock().clone());
        Some(SyncStatus {
            standing,
            automatic: matches!(automatic, Some(Ok(_))),
            progress,
            offline,
            problem: context.problems.of("sync"),
        })
    }

    /// The exchange is stopped once `is_wanted`, which is shown its progress, says no.
    pub(super) fn sync(
        &self,
        context: &Context,
        storage: &Storage,
        errand: &Errand,
        is_wanted: &mut dyn FnMut(Progress) -> bool,
    ) -> Result<Report, Error> {
        let mut keyring = loop {
            if let Some(turn) = self.turn.try_lock_for(TICK) {
                break turn;
            }
            let progress = self.progress.lock().unwrap_or_default();
            if !is_wanted(progress) {
                return Err(Error::Stopped);
            }
        };
        let passphrase = errand.secrets.passphrase(&context.config, &context.settings())?;
        keyring.take_if(|keyring| !keyring.has(&passphrase));
        let keyring = &*keyring.get_or_insert_with(|| Keyring::new(passphrase));

        let watch = Watch::default();
        let tombstones_before = storage.store.read(|store| store.tombstone_count());
        let outcome =
            self.follow(context, &watch, is_wanted, || exchange(context, storage, errand, keyring, &watch));
        let updated = update_caches(storage, tombstones_before);
        self.note(context, errand, &outcome);
        updated.map_err(|error| Error::Refused(error.to_string()))?;
        outcome
    }

    fn follow<T: Send>(
        &self,
        context: &Context,
        watch: &Watch,
        is_wanted: &mut dyn FnMut(Progress) -> bool,
        work: impl FnOnce() -> T + Send,
    ) -> T {
        let (is_working, ended) = crossbeam_channel::bounded::<()>(0);
        thread::scope(|scope| {
            let worker = scope.spawn(move || {
                let _until_it_ends = is_working;
                work()
            });
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let progress = watch.progress();
                *self.progress.lock() = Some(progress);
                // A look that finds nothing new must not keep the daemon from leaving.
                if progress.phase != Phase::Connecting {
                    drop(context.activity.busy());
                }
                if context.activity.is_stopping() || !is_wanted(progress) {
                    watch.stop();
                }
            }
            *self.progress.lock() = None;
            worker.join().unwrap_or_else(|panic| resume_unwind(panic))
        })
    }

    fn note(&self, context: &Context, errand: &Errand, outcome: &Result<Report, Error>) {
        if remote_of_settings(context).is_none_or(|automatic| automatic.as_ref() != Ok(errand.location)) {
            return;
        }
        *self.offline.lock() = match outcome {
            Err(Error::Unreachable { cause, .. }) => Some(cause.clone()),
            _ => None,
        };
        if outcome.is_ok() {
            *self.secrets.lock() = errand.secrets.clone();
            context.problems.clear("sync");
        }
    }
}

fn exchange(
    context: &Context,
    storage: &Storage,
    errand: &Errand,
    keyring: &Keyring,
    watch: &Watch,
) -> Result<Report, Error> {
    let (config, &Errand { location, secrets, is_asked_for }) = (&context.config, errand);
    let may_create = is_asked_for || Standing::load(&config.store).remote != location.to_string();
    let given = Exchange {
        config,
        settings: &context.settings(),
        store: &storage.store,
        vectors: &VectorSharing::new(&storage.index.meaning, context.embedder()),
        remote: &Bucket::open(location, secrets, may_create, watch)?,
        keyring,
        before_scrub: &|sieve| {
            scrub::keep_receipts_ahead_of(&storage.store, sieve).map_err(|error| error.to_string())
        },
        watch,
        now: SystemTime::now(),
        is_asked_for,
        limits: Limits::default(),
    };
    // A scrub reads the whole log, which would fill the shared pool that cuts need.
    let pool = rayon::ThreadPoolBuilder::new().build().map_err(|cause| Error::Refused(cause.to_string()))?;
    pool.install(|| pifold_sync::exchange(given))
}

fn update_caches(
    Storage { store, index }: &Storage,
    tombstones_before: usize,
) -> Result<(), pifold_index::Error> {
    store.read(|store| store.flush());
    index.keywords.wakeup().wake();
    index.meaning.wakeup().wake();
    if store.read(|store| store.tombstone_count()) == tombstones_before { Ok(()) } else { index.purge() }
}
