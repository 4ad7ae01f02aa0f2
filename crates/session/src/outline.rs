//! Reading a session that is too large to hold: the text of its messages passes by once, and stays in the file.

use std::fs::File;
use std::io::{self, Read};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use crate::origin::Origin;
use crate::{Branch, Entry, Error, Message, Reader, Session, Slot};

/// About so much of the file is parsed at a time.
const BATCH_BYTES: usize = 1 << 20;

/// An entry, and what is left out of it.
#[derive(Debug)]
#[doc(hidden)]
#[non_exhaustive]
pub struct Outlined {
    /// The entry.
    pub entry: Arc<Entry>,
    /// The whole message, if the entry [is an outline](Entry::is_outline).
    pub message: Option<Message>,
}

impl Session {
    /// Reads a regular file from its start, and keeps its messages only [as outlines](Entry::is_outline).
    /// No entry has a [`Charge`](crate::Charge) or a [`Detail::Diff`](crate::Detail::Diff).
    ///
    /// `visit` is given all entries in the file's order, a batch at a time, while the next batch is parsed.
    #[doc(hidden)]
    pub fn outline(file: File, visit: impl FnMut(Vec<Outlined>) + Send) -> Result<Self, Error> {
        let origin = Arc::new(Origin { file, failure: OnceLock::new() });
        let mut session = Self::default();
        (session.reader, session.origin) = (Reader::without_extras(), Some(origin.clone()));
        let (mut chunk, mut outcome) = (Vec::with_capacity(BATCH_BYTES), Ok(()));
        let mut has_ended = false;
        let batches = std::iter::from_fn(|| {
            if has_ended {
                return None;
            }
            let entries = next_entries(&origin.file, &mut chunk, &mut session.reader);
            has_ended = chunk.is_empty();
            match entries {
                Ok(entries) => {
                    Some(entries.into_iter().map(|each| session.add_outline(each, &origin)).collect())
                }
                Err(error) => {
                    outcome = Err(error);
                    None
                }
            }
        });
        overlap(batches, visit);
        outcome.map(|()| session)
    }

    /// Fails if the text of an outline was asked for, and the file no longer had it. What was made of the
    /// session is then wrong.
    #[doc(hidden)]
    pub fn check_outlines(&self) -> Result<(), Error> {
        match self.origin.as_ref().and_then(|origin| origin.failure.get()) {
            Some(failure) => Err(io::Error::other(failure.clone()).into()),
            None => Ok(()),
        }
    }

    fn add_outline(&mut self, mut entry: Entry, origin: &Arc<Origin>) -> Outlined {
        let message = entry.reduce_to_outline(origin);
        Outlined { entry: self.add(entry).clone(), message }
    }
}

impl Branch {
    /// Gives `visit` the entries from the root on, a batch at a time, with the text of outlines read again.
    #[doc(hidden)]
    pub fn read_outlines(&self, visit: impl FnMut(Vec<Outlined>) + Send) {
        let mut rest = self.slots();
        let batches = std::iter::from_fn(|| {
            let (mut count, mut bytes) = (0, 0);
            while count < rest.len() && bytes < BATCH_BYTES {
                bytes += rest[count].entry.span.bytes;
                count += 1;
            }
            let batch = rest.split_off(..count).filter(|batch| !batch.is_empty())?;
            let read =
                |Slot { entry, .. }: &Slot| Outlined { entry: entry.clone(), message: entry.read_message() };
            Some(batch.par_iter().map(read).collect())
        });
        overlap(batches, visit);
    }
}

/// The entries that the next `chunk` of `file` ends. At the end of the file, `chunk` is left empty.
fn next_entries(file: &File, chunk: &mut Vec<u8>, reader: &mut Reader) -> Result<Vec<Entry>, Error> {
    chunk.clear();
    match file.take(BATCH_BYTES as u64).read_to_end(chunk)? {
        0 => Ok(Vec::from_iter(reader.pause()?)),
        _ => reader.feed(chunk),
    }
}

/// Visits each of `batches` while the next is made.
fn overlap<T: Send>(mut batches: impl Iterator<Item = T> + Send, mut visit: impl FnMut(T) + Send) {
    // Within the pool, a join wakes no thread up.
    rayon::scope(|_| {
        let mut next = batches.next();
        while let Some(batch) = next {
            ((), next) = rayon::join(|| visit(batch), || batches.next());
        }
    });
}
