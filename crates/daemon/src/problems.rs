//! What is wrong with the work in the background, which has no caller to tell.

use std::collections::BTreeMap;
use std::fmt::Display;

use parking_lot::Mutex;

/// At most one problem for each part of the daemon. `pifold status` lists them, and Pi shows each once.
#[derive(Default)]
pub(crate) struct Problems(Mutex<BTreeMap<&'static str, String>>);

impl Problems {
    /// Notes how the latest work of `part` went: an error replaces its problem, and a success clears it.
    pub fn note<T, E: Display>(&self, part: &'static str, outcome: Result<T, E>) -> Option<T> {
        match &outcome {
            Ok(_) => self.0.lock().remove(part),
            Err(error) => self.0.lock().insert(part, error.to_string()),
        };
        outcome.ok()
    }

    pub fn list(&self) -> Vec<String> {
        self.0.lock().values().cloned().collect()
    }
}
