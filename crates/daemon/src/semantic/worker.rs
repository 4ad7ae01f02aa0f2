//! The thread that embeds the log: what it does next, and when it tries again.

mod engine;

use std::sync::Arc;
use std::time::{Duration, Instant};

use pifold_search::meaning::Index;

use self::engine::Engine;
use super::plan::{self, Task};
use super::reading::next_batch;
use super::{Launch, Trouble, upkeep};
use crate::daemon::Daemon;

/// So many crashes in a row cost only a restart each.
const QUIET_CRASHES: u32 = 3;
/// The wait after a failure, which then grows fourfold each time.
const FIRST_WAIT: Duration = Duration::from_secs(5);
const LONGEST_WAIT: Duration = Duration::from_secs(3600);

struct Worker<'a> {
    daemon: &'a Daemon,
    engine: Engine<'a>,
    /// `None` once the store may have changed.
    tasks: Option<Vec<Task>>,
    failures: u32,
    not_before: Instant,
}

/// The thread's work, until the daemon stops.
pub(crate) fn run(daemon: &Daemon) {
    daemon.problems.note("vectors", upkeep::purge_leftovers(daemon));
    let state = &daemon.semantic;
    let mut worker =
        Worker { daemon, engine: Engine::new(daemon), tasks: None, failures: 0, not_before: Instant::now() };
    while !daemon.activity.is_stopping() {
        let launch = Launch::of(&daemon.config, &daemon.settings());
        let next_step = launch.as_ref().and_then(|launch| worker.step(launch));
        let deadlines = [
            next_step,
            worker.engine.end_if_idle(launch.is_none()),
            state.asking.end_if_idle(launch.is_none()),
        ];
        let is_woken = match deadlines.into_iter().flatten().min() {
            Some(deadline) => state.wakes.1.recv_deadline(deadline).is_ok(),
            None => state.wakes.1.recv().is_ok(),
        };
        if is_woken {
            worker.tasks = None;
        }
    }
    state.asking.end_if_idle(true);
}

impl Worker<'_> {
    /// Does a little of the work. Says when to go on, unless that is not before something changes.
    fn step(&mut self, launch: &Launch) -> Option<Instant> {
        let state = &self.daemon.semantic;
        let round = state.shared.lock().round;
        if state.trouble_of(launch).is_some() && Instant::now() < self.not_before {
            return Some(self.not_before);
        }
        let outcome = self.work(launch);
        let mut shared = state.shared.lock();
        shared.download = None;
        let trouble = match outcome {
            Ok(has_more) => {
                (self.failures, shared.trouble) = (0, None);
                return has_more.then(Instant::now);
            }
            Err(trouble) => trouble,
        };
        self.tasks = None;
        // A permission to download, say, may have come meanwhile.
        if trouble != Trouble::Interrupted && shared.round == round {
            self.failures += 1;
            if !matches!(trouble, Trouble::Crashed(_)) || self.failures > QUIET_CRASHES {
                let wait = FIRST_WAIT.saturating_mul(4u32.saturating_pow(self.failures - 1));
                self.not_before = Instant::now() + wait.min(LONGEST_WAIT);
                shared.trouble = Some((launch.clone(), trouble));
            }
        }
        Some(Instant::now())
    }

    /// Says whether there may be more to do.
    fn work(&mut self, launch: &Launch) -> Result<bool, Trouble> {
        let (daemon, state) = (self.daemon, &self.daemon.semantic);
        let is_model_changed = std::mem::take(&mut state.shared.lock().is_model_changed);
        let index = state.index_of(launch).filter(|_| !is_model_changed);
        let tasks = self.tasks.get_or_insert_with(|| plan::tasks(daemon, index.as_deref()));
        match (index, tasks.last().copied()) {
            (Some(index), _) if index.needs_linking() => {
                let _busy = daemon.activity.busy();
                index.link(|| daemon.activity.is_stopping()).inspect_err(|_| self.close_index())?;
            }
            (Some(index), Some(task)) => self.embed(launch, &index, task)?,
            (None, task) if task.is_some() || is_model_changed => {
                self.engine.end_if_idle(true);
                self.engine.start(launch)?;
                self.tasks = None;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn embed(&mut self, launch: &Launch, index: &Arc<Index>, task: Task) -> Result<(), Trouble> {
        let (daemon, mut pace) = (self.daemon, self.daemon.semantic.shared.lock().pace);
        let Some(batch) = next_batch(&daemon.store.read(), index, task, self.engine.batch_texts(), &mut pace)
        else {
            self.tasks.as_mut().and_then(Vec::pop);
            return Ok(());
        };
        let texts = index.lacking(&batch);
        let mut vectors = Vec::new();
        if !texts.is_empty() {
            // Starting can show that the model is not the index's.
            if !Arc::ptr_eq(&self.engine.start(launch)?, index) {
                return Err(Trouble::Interrupted);
            }
            let start = Instant::now();
            vectors = self.engine.embed(launch, &texts)?;
            pace.time += start.elapsed();
        }
        let (_busy, store) = (daemon.activity.busy(), daemon.store.read());
        // While the store is held the file cannot be forgotten, so the purge that follows that finds this batch.
        if store.file(task.file).is_some() {
            index.add(&batch, &Vec::from_iter(texts.into_iter().zip(vectors))).map_err(|cause| {
                self.close_index();
                // `derived/` was deleted, which is no trouble: it is made again.
                if cause.kind() == std::io::ErrorKind::NotFound { Trouble::Interrupted } else { cause.into() }
            })?;
        }
        daemon.semantic.shared.lock().pace = pace;
        Ok(())
    }

    /// Has the index be read from its folder again.
    fn close_index(&self) {
        *self.daemon.semantic.index.lock() = None;
    }
}
