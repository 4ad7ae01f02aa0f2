//! What is wrong with the work in the background, which has no caller to tell.

use std::collections::BTreeMap;
use std::fmt::Display;

use parking_lot::Mutex;

/// At most one problem for each part of the daemon. `pifold status` lists them, Pi shows each once, and the log
/// has when each came and went.
#[derive(Default)]
pub(crate) struct Problems(Mutex<BTreeMap<&'static str, String>>);

impl Problems {
    /// Notes how the latest work of `part` went: an error replaces its problem, and a success clears it.
    pub fn note<T, E: Display>(&self, part: &'static str, outcome: &Result<T, E>) {
        match outcome {
            Ok(_) => self.clear(part),
            Err(error) => self.set(part, error.to_string()),
        }
    }

    pub fn set(&self, part: &'static str, problem: String) {
        let earlier = self.0.lock().insert(part, problem.clone());
        if earlier.as_ref() != Some(&problem) {
            tracing::error!("{part}: {problem}");
        }
    }

    pub fn clear(&self, part: &'static str) {
        let earlier = self.0.lock().remove(part);
        if earlier.is_some() {
            tracing::info!("{part} works again");
        }
    }

    pub fn of(&self, part: &str) -> Option<String> {
        self.0.lock().get(part).cloned()
    }

    pub fn list(&self) -> Vec<String> {
        self.0.lock().values().cloned().collect()
    }
}
