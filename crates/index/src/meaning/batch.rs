//! The next passages of a file, from the log.

use pifold_search::meaning::{Batch, Index, Tier};
use pifold_session::Line;

use super::plan::{Pace, Task, bytes_left};
use crate::reader::{Chunk, Cursor};
use crate::sessions::Sessions;

/// About `texts` passages, or `None` if the task is done. What was read is added to `pace`.
pub(crate) fn next_batch(
    sessions: &Sessions,
    index: &Index,
    task: Task,
    texts: usize,
    pace: &mut Pace,
) -> Option<Batch> {
    let cursor = index.cursor(task.file, task.tier);
    let chunk = sessions.chunk(task.file, cursor)?;
    if bytes_left(Some(index), &chunk.file_end, task.tier) == 0 {
        return None;
    }
    Some(batch_of(&chunk, task, cursor, texts, u64::MAX, pace))
}

/// About `texts` passages of a `chunk` that was read from `cursor`, and none from the line `end` on.
pub(crate) fn batch_of(
    chunk: &Chunk,
    task: Task,
    cursor: Cursor,
    texts: usize,
    end: u64,
    pace: &mut Pace,
) -> Batch {
    let mut batch = Batch::new(task.file, task.tier, cursor);
    if chunk.has_lost_pieces {
        batch.skip_line();
    }
    let mut taken = 0;
    for piece in chunk.pieces.iter().take_while(|piece| piece.number < end) {
        if let Line::Entry(entry) = Line::parse(&piece.bytes)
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
        pace.file_bytes += piece.bytes.len() as u64;
        taken += 1;
        if batch.text_count() >= texts {
            break;
        }
    }
    batch.end_at(chunk.cursor_after(taken));
    batch
}
