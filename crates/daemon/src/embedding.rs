//! The thread that embeds the log, and waiting for it to end.

use std::time::Duration;

use pifold_index::{EmbeddingWorker, MeaningIndex, MeaningStatus, Phase};

use crate::context::Context;
use crate::error::Error;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

/// The thread's work, until the daemon stops.
pub(crate) fn run(context: &Context, meaning: &MeaningIndex) {
    context.problems.note("vectors", &meaning.purge_leftovers());
    let mut worker = EmbeddingWorker::new(meaning);
    while !context.activity.is_stopping() {
        match context.embedder() {
            None => worker.end_programs(),
            Some(choice) => {
                if let Some(step) = worker.next_step(&choice) {
                    let _busy = context.activity.busy();
                    let is_unwanted =
                        || context.activity.is_stopping() || context.embedder().as_ref() != Some(&choice);
                    worker.take(step, &is_unwanted);
                    continue;
                }
            }
        }
        // Looking for a step may have used up the wakeup that came with a stop.
        if !context.activity.is_stopping() {
            worker.wait();
        }
    }
    worker.end_programs();
}

/// Has all that is stored embedded, on every core.
pub(crate) fn complete(
    context: &Context,
    meaning: &MeaningIndex,
    may_download: bool,
    mut on_progress: impl FnMut(MeaningStatus) -> Result<(), Error>,
) -> Result<MeaningStatus, Error> {
    let _rush = meaning.rush(may_download);
    loop {
        let status = meaning.status(context.embedder().as_ref());
        match status.state {
            Phase::Ready => return Ok(status),
            Phase::Off => {
                return Err(Error::refused(
                    "search by meaning is off; set \"semantic\" to true in pifold.json",
                ));
            }
            Phase::Unavailable => return Err(Error::Refused(format!("search by meaning is {status}"))),
            Phase::Downloading | Phase::Embedding => on_progress(status)?,
        }
        if context.activity.stops_within(PROGRESS_INTERVAL) {
            return Err(Error::refused("the daemon was stopped; run this again to go on from here"));
        }
    }
}
