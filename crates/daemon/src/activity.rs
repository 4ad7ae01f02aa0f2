//! Whether the daemon has anything to do, and so whether it should stay.

use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

pub(crate) struct Activity {
    state: Mutex<State>,
    stopped: Condvar,
}

struct State {
    busy: usize,
    last_done: Instant,
    is_stopping: bool,
}

/// Keeps the daemon from leaving for as long as it is held.
pub(crate) struct Busy<'a>(&'a Activity);

impl Default for Activity {
    fn default() -> Self {
        let state = State { busy: 0, last_done: Instant::now(), is_stopping: false };
        Self { state: Mutex::new(state), stopped: Condvar::new() }
    }
}

impl Activity {
    pub fn busy(&self) -> Busy<'_> {
        self.state.lock().busy += 1;
        Busy(self)
    }

    /// For how long nothing has been done.
    pub fn idle_for(&self) -> Duration {
        let state = self.state.lock();
        if state.busy > 0 { Duration::ZERO } else { state.last_done.elapsed() }
    }

    pub fn stop(&self) {
        self.state.lock().is_stopping = true;
        self.stopped.notify_all();
    }

    pub fn is_stopping(&self) -> bool {
        self.state.lock().is_stopping
    }

    /// Sleeps for `time`, or until the daemon is to stop. Says whether it is.
    pub fn stops_within(&self, time: Duration) -> bool {
        let mut state = self.state.lock();
        self.stopped.wait_while_for(&mut state, |state| !state.is_stopping, time);
        state.is_stopping
    }
}

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        (state.busy, state.last_done) = (state.busy - 1, Instant::now());
    }
}
