//! A bound on the text that waits for tantivy's threads. Its own queue counts documents, of any size.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use tantivy::TantivyDocument;

use super::Document;

const LIMIT_BYTES: usize = 8 << 20;
/// If the threads have died, nothing drains the queue. Going on is what brings their error to light.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct Backlog {
    bytes: Mutex<usize>,
    drained: Condvar,
}

/// A document that counts towards the backlog until tantivy drops it.
pub(super) struct Queued {
    document: Document,
    backlog: Arc<Backlog>,
    /// Whether a thread of low priority added it.
    gives_way: bool,
}

impl Backlog {
    /// Waits for room.
    pub fn admit(self: &Arc<Self>, document: Document) -> Queued {
        let bytes = self.bytes.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.drained.wait_timeout_while(bytes, LONGEST_WAIT, |bytes| *bytes > LIMIT_BYTES);
        *waited.unwrap_or_else(PoisonError::into_inner).0 += document.text_bytes;
        Queued { document, backlog: self.clone(), gives_way: pifold_priority::is_this_thread_low() }
    }
}

impl Drop for Queued {
    fn drop(&mut self) {
        let mut bytes = self.backlog.bytes.lock().unwrap_or_else(PoisonError::into_inner);
        let before = *bytes;
        *bytes -= self.document.text_bytes;
        // Waking the sender for every document would cost more than indexing it.
        if before > LIMIT_BYTES / 2 && *bytes <= LIMIT_BYTES / 2 {
            self.backlog.drained.notify_one();
        }
    }
}

impl tantivy::Document for Queued {
    type Value<'a> = <TantivyDocument as tantivy::Document>::Value<'a>;
    type FieldsValuesIter<'a> = <TantivyDocument as tantivy::Document>::FieldsValuesIter<'a>;

    fn iter_fields_and_values(&self) -> Self::FieldsValuesIter<'_> {
        // Tantivy has no hook at the start of its threads, and on macOS they inherit no priority.
        if self.gives_way {
            pifold_priority::lower_this_thread();
        }
        self.document.fields.iter_fields_and_values()
    }
}
