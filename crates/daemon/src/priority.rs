//! Work in the background gives way to requests.

/// Lowers the priority of this thread, and of those that it goes on to start. On macOS the call would lower
/// the whole process, and the scheduler there lowers a thread that keeps computing by itself.
pub(crate) fn give_way() {
    const NICENESS: i32 = 10;
    // Cuts parse on rayon's threads, so those are started first.
    rayon::current_num_threads();
    if cfg!(target_os = "linux") {
        // It fails if the priority is lower still.
        let _ = rustix::process::setpriority_process(None, NICENESS);
    }
}
