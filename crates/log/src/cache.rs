//! The last few frames that were read.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use crate::{Error, FrameId};

const CAPACITY: usize = 8;

pub(crate) struct Cache<T>(Mutex<VecDeque<(FrameId, Arc<T>)>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Cache<T> {
    /// The lock is not held during `load`, so that readers decompress side by side.
    pub fn get(&self, frame: FrameId, load: impl FnOnce() -> Result<T, Error>) -> Result<Arc<T>, Error> {
        let recent = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, value)) = recent().iter().find(|(id, _)| *id == frame) {
            return Ok(value.clone());
        }
        let value = Arc::new(load()?);
        let mut recent = recent();
        recent.push_front((frame, value.clone()));
        recent.truncate(CAPACITY);
        Ok(value)
    }
}
