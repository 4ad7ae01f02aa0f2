//! Embedding a query, and saying when a search could not go by meaning.

use std::time::{Duration, Instant};

use foldhash::HashSet;
use parking_lot::Mutex;
use pifold_search::FileKey;
use pifold_search::meaning::Meaning;

use super::embedder::{Embedder, Patience, Ready};
use super::launch::Job;
use super::plan::Coverage;
use super::{Launch, Trouble};
use crate::daemon::Daemon;

/// Past this, the keywords answer alone. Starting the program takes a fraction of a second.
const QUERY_LIMIT: Duration = Duration::from_secs(8);
const STORE_LIMIT: Duration = Duration::from_millis(200);
const IDLE: Duration = Duration::from_secs(120);
/// What was written in the last moments is not worth a word.
const COVERED_PERCENT: u8 = 95;

#[derive(Default)]
pub(super) struct Asking {
    running: Mutex<Option<Running>>,
    /// What went wrong with the last query.
    trouble: Mutex<Option<Trouble>>,
    /// The reason for going by keywords alone that was given last.
    told: Mutex<String>,
}

struct Running {
    embedder: Embedder,
    ready: Ready,
    launch: Launch,
    last_used: Instant,
}

/// What `text` means, if that can be had. If not, [`caveat`] says why.
pub(crate) fn meaning_of(daemon: &Daemon, text: &str) -> Option<Meaning> {
    let state = &daemon.semantic;
    let launch = Launch::of(&daemon.config, &daemon.settings()).filter(|_| Meaning::is_in(text))?;
    let index = state.index_of(&launch);
    if index.is_none() && state.trouble_of(&launch).is_some() {
        return None;
    }
    let deadline = Instant::now() + QUERY_LIMIT;
    let mut outcome = state.asking.embed(&launch, text, deadline);
    // The program may have died while it was idle.
    if matches!(outcome, Err(Trouble::Crashed(_))) {
        outcome = state.asking.embed(&launch, text, deadline);
    }
    *state.asking.trouble.lock() = outcome.as_ref().err().cloned();
    let meaning = outcome.ok().zip(index).and_then(|((fingerprint, vector), index)| {
        if fingerprint == index.model().fingerprint {
            return Some(Meaning::new(index, text, &vector));
        }
        state.shared.lock().is_model_changed = true;
        *state.asking.trouble.lock() = Some(Trouble::Failed("its model's files have changed".to_owned()));
        state.asking.end_if_idle(true);
        None
    });
    // The worker ends the program once it is idle.
    state.wake();
    meaning
}

/// What to say beside the hits of a search of `files`. A reason for going by keywords alone is given once.
pub(crate) fn caveat(daemon: &Daemon, files: Option<&HashSet<FileKey>>) -> Option<String> {
    let state = &daemon.semantic;
    let launch = Launch::of(&daemon.config, &daemon.settings())?;
    let index = state.index_of(&launch);
    let of_query = state.asking.trouble.lock().take();
    let trouble = if index.is_some() { of_query } else { state.trouble_of(&launch).or(of_query) };
    let downloading = state.shared.lock().download.map(|_| "its model is being downloaded".to_owned());
    if let Some(reason) = downloading.or(trouble.as_ref().map(Trouble::to_string)) {
        let is_news = std::mem::replace(&mut *state.asking.told.lock(), reason.clone()) != reason;
        return is_news
            .then(|| format!("This went by keywords alone. Search by meaning is unavailable: {reason}."));
    }
    // A search of the current session needs no store, and should not wait for one that is being repacked.
    let store = daemon.store.try_read_for(STORE_LIMIT)?;
    let coverage =
        Coverage::of(&store, index.as_deref(), |file| files.is_none_or(|files| files.contains(&file)));
    let [dialogue, tools] = coverage.percents();
    (dialogue.min(tools) < COVERED_PERCENT).then(|| {
        format!(
            "Search by meaning covers {dialogue}% of the dialogue and {tools}% of the tools' text so far."
        )
    })
}

impl Asking {
    /// The model's fingerprint, and its vector for `text`.
    fn embed(&self, launch: &Launch, text: &str, deadline: Instant) -> Result<(String, Vec<f32>), Trouble> {
        let mut slot = self.running.try_lock_until(deadline).ok_or(Trouble::Silent)?;
        let patience = Patience { limit: QUERY_LIMIT, is_unwanted: &|| Instant::now() >= deadline };
        let (mut embedder, ready) = match slot.take().filter(|it| it.launch == *launch) {
            Some(running) => (running.embedder, running.ready),
            None => {
                // A GPU takes longer to start than the CPU takes to answer.
                let mut embedder = Embedder::spawn(&launch.on_cpu(), Job::Queries, false)?;
                let ready = embedder.ready(patience, &|_| ())?;
                (embedder, ready)
            }
        };
        let answer = (ready.fingerprint.clone(), embedder.embed(&[text], &ready, patience)?.remove(0));
        *slot = Some(Running { embedder, ready, launch: launch.clone(), last_used: Instant::now() });
        Ok(answer)
    }

    /// Ends the program if it has been idle for long enough, or `at_once`. If it stays, says until when.
    pub fn end_if_idle(&self, at_once: bool) -> Option<Instant> {
        // A query that is under way wakes the worker when it ends.
        let mut running = self.running.try_lock()?;
        running.take_if(|it| at_once || it.last_used.elapsed() >= IDLE);
        running.as_ref().map(|it| it.last_used + IDLE)
    }
}
