//! The thread that syncs by itself, with the setting `sync`.

use std::time::{Duration, Instant};

use pifold_intake::store_folder::is_in_use;
use pifold_sync::Error;

use super::syncer::{Errand, Syncer, remote_of_settings};
use crate::context::Context;
use crate::priority;
use crate::storage::Storage;

const TICK: Duration = Duration::from_secs(1);
/// News is sent once the store has been left alone for this long.
const QUIET: Duration = Duration::from_secs(5);
/// The least time from one exchange to the next, and the most.
const SOONEST: Duration = Duration::from_secs(15);
const LATEST: Duration = Duration::from_secs(120);
/// The wait after a failure, which then doubles each time.
const FIRST_WAIT: Duration = Duration::from_secs(5);
const LONGEST_WAIT: Duration = Duration::from_secs(600);

/// The thread's work, until the daemon stops or its store's folder is gone.
pub(crate) fn run(context: &Context, storage: &Storage, syncer: &Syncer, has_same_store: &dyn Fn() -> bool) {
    priority::give_way();
    let log_bytes = || storage.store.read(|store| store.log_bytes());
    let (mut remote, mut schedule) = (None, Schedule::default());
    while !context.activity.stops_within(TICK) && has_same_store() {
        let named = remote_of_settings(context);
        if named != remote {
            (remote, schedule) = (named, Schedule::default());
            context.problems.clear("sync");
        }
        let location = match &remote {
            Some(Ok(location)) => location,
            Some(Err(flaw)) => {
                context.problems.set("sync", format!("the setting `sync` is not usable: {flaw}"));
                continue;
            }
            None => continue,
        };
        let has_stored_all = storage.index.keywords.unstored_bytes() == Some(0);
        if !schedule.is_due(Instant::now(), log_bytes()) || !has_stored_all || !is_in_use(&context.config) {
            continue;
        }
        let errand = Errand { location, secrets: &syncer.secrets(), is_asked_for: false };
        let outcome = syncer.sync(context, storage, &errand, &mut |_| !context.activity.is_stopping());
        match &outcome {
            Ok(_) | Err(Error::Unreachable { .. } | Error::Stopped) => context.problems.clear("sync"),
            Err(error) => context.problems.set("sync", format!("nothing is synced: {error}")),
        }
        schedule.note_exchange(Instant::now(), outcome.is_ok());
    }
}

#[derive(Default)]
struct Schedule {
    last_exchange: Option<Instant>,
    /// How long to wait, if the last one failed.
    wait: Option<Duration>,
    log_bytes: u64,
    /// When the log last changed, if it has since the last exchange began.
    last_change: Option<Instant>,
}

impl Schedule {
    fn is_due(&mut self, now: Instant, log_bytes: u64) -> bool {
        if std::mem::replace(&mut self.log_bytes, log_bytes) != log_bytes {
            self.last_change = Some(now);
        }
        let Some(last_exchange) = self.last_exchange else { return true };
        let has_quiet_news = self.last_change.is_some_and(|last_change| now - last_change >= QUIET);
        now - last_exchange >= self.wait.unwrap_or(if has_quiet_news { SOONEST } else { LATEST })
    }

    fn note_exchange(&mut self, now: Instant, has_succeeded: bool) {
        (self.last_exchange, self.last_change) = (Some(now), None);
        self.wait = match self.wait {
            _ if has_succeeded => None,
            Some(wait) => Some(LONGEST_WAIT.min(wait * 2)),
            None => Some(FIRST_WAIT),
        };
    }
}

#[test]
fn news_goes_when_it_is_quiet_and_failures_are_tried_ever_more_slowly() {
    let seconds_of_exchanges = |log_bytes: &dyn Fn(u64) -> u64, succeeds: bool| {
        let (start, mut schedule, mut seconds) = (Instant::now(), Schedule::default(), Vec::new());
        for second in 0..200 {
            let now = start + Duration::from_secs(second);
            if schedule.is_due(now, log_bytes(second)) {
                schedule.note_exchange(now, succeeds);
                seconds.push(second);
            }
        }
        seconds
    };
    assert_eq!(seconds_of_exchanges(&|_| 1, true), [0, 120]);
    assert_eq!(seconds_of_exchanges(&|second| second.min(30), true), [0, 35, 155]);
    assert_eq!(seconds_of_exchanges(&|second| second, true), [0, 120]);
    assert_eq!(seconds_of_exchanges(&|second| second.min(30), false), [0, 5, 15, 35, 75, 155]);
}
