//! Instant, repeatable compaction and search for the Pi coding agent.

fn main() {}
