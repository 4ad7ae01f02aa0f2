//! The next batch of a file, from the log.

use pifold_search::FileKey;
use pifold_search::meaning::{Batch, Index, Tier};
use pifold_session::Line;
use pifold_store::{State, Store};

use super::plan::{Pace, Task, resumed};

/// Bounds the time for which the store is held.
const READ_LIMIT_BYTES: u64 = 1 << 20;

/// About `texts` passages, or `None` if the task is done. What was read is added to `pace`.
pub(super) fn next_batch(
    store: &Store,
    index: &Index,
    task: Task,
    texts: usize,
    pace: &mut Pace,
) -> Option<Batch> {
    let file = store.file(task.file).filter(|file| file.state() == State::Present)?;
    let (key, latest) = (FileKey(task.file.0), file.latest());
    let after = index.cursor(key, task.tier);
    let start = resumed(after, file);
    if start.bytes + start.tail_bytes == latest.bytes() {
        return None;
    }
    let (mut batch, mut end) = (Batch::new(key, task.tier, after), start);
    for piece in store.pieces(file, latest, start.lines) {
        let bytes = piece.as_ref().map_or(&[][..], |piece| &piece.bytes);
        if piece.is_err() {
            batch.skip_line();
        }
        if let Line::Entry(entry) = Line::parse(bytes)
            && let Some(message) = entry.message()
        {
            for tier in Tier::ALL {
                let passages = tier.passages(message);
                let text_bytes = passages.iter().map(|passage| passage.text.len() as u64).sum::<u64>();
                pace.text_bytes[tier as usize] += text_bytes;
                if tier == task.tier && !passages.is_empty() {
                    pace.done_bytes += text_bytes;
                    batch.push(entry.content_hash(), passages);
                }
            }
        }
        pace.file_bytes += bytes.len() as u64;
        (end.lines, end.bytes, end.tail_bytes) = (end.lines + 1, end.bytes + bytes.len() as u64, 0);
        if batch.text_count() >= texts || end.bytes - start.bytes >= READ_LIMIT_BYTES {
            break;
        }
    }
    // The log's own count holds at the end, since a line that is lost has no length here.
    if end.lines >= latest.lines() {
        (end.lines, end.bytes) = (latest.end.pieces, latest.end.bytes);
        end.tail_bytes = latest.bytes() - latest.end.bytes;
    }
    batch.end_at(end);
    Some(batch)
}
