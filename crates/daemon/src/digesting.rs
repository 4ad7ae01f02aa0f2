//! The thread that keeps each session's digest ready for `why` and `stats`.

use std::collections::HashMap;
use std::time::Duration;

use pifold_history::Digest;
use pifold_index::Index;
use pifold_intake::store_folder::is_in_use;

use crate::context::Context;
use crate::priority;

/// A digest is made from all of its session, so one that is at work is left until it has rested this long. A
/// question makes whatever is missing itself.
const REST: Duration = Duration::from_secs(20);

/// The thread's work, until the daemon stops.
pub(crate) fn run(context: &Context, Index { digests, keywords, .. }: &Index) {
    priority::give_way();
    // A crash may have fallen between the store's forgetting and ours.
    context.problems.note("digests", &digests.purge());
    let mut before = HashMap::new();
    while !context.activity.stops_within(REST) {
        if !is_in_use(&context.config) {
            continue;
        }
        let doubtful: HashMap<_, _> = digests.doubtful::<Digest>().into_iter().collect();
        let resting =
            Vec::from_iter(doubtful.iter().filter(|&(file, stamp)| before.get(file) == Some(stamp)));
        // Being found comes first.
        if !resting.is_empty() && keywords.long_work().is_none() {
            // A long session would else be parsed in the shared pool, which cuts need.
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(1)
                .start_handler(|_| pifold_priority::lower_this_thread());
            let Ok(pool) = pool.build() else { continue };
            for (&file, _) in resting.into_iter().take_while(|_| !context.activity.is_stopping()) {
                pool.install(|| digests.refresh::<Digest>(file));
            }
        }
        before = doubtful;
    }
}
