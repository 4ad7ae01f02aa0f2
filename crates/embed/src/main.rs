//! Turns text into vectors for pifold.

fn main() {}
