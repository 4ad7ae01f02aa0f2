//! Work in the background gives way to requests.

/// Lowers the priority of this thread.
pub(crate) fn give_way() {
    // Cuts parse on rayon's threads. Those are started first, since on Linux they would inherit the priority.
    rayon::current_num_threads();
    pifold_priority::lower_this_thread();
}
