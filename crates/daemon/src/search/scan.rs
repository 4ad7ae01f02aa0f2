//! Going through a session's entries in the log, for what no index can answer.

use std::ops::ControlFlow;

use pifold_session::Entry;

use super::Place;
use super::batch::Batch;
use super::bookmark::Bookmark;
use crate::daemon::Daemon;

/// Shows `visit` the entries of a session in their order, until it has had enough.
pub(crate) fn scan<B>(
    daemon: &Daemon,
    place: &Place,
    mut visit: impl FnMut(Entry) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let mut bookmark = Bookmark::default();
    loop {
        let store = daemon.store.read();
        let Some(file) = store.file(place.id) else { return ControlFlow::Continue(()) };
        let batch = Batch::read(&store, file, bookmark.mark.pieces);
        drop(store);
        bookmark.pass(place.id, &batch).try_for_each(|passed| visit(passed.entry))?;
        if batch.is_last {
            return ControlFlow::Continue(());
        }
    }
}
