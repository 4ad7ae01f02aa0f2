//! Has work in the background give way to the person's. Internal: it may change in any release.
//!
//! Nothing here reports a failure, since the work is then merely less polite.

#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(not(target_os = "macos"), path = "linux.rs")]
mod system;

use std::cell::Cell;
use std::process::Child;

thread_local! {
    static IS_LOW: Cell<bool> = const { Cell::new(false) };
}

/// Lowers the priority of this thread for good. Only on Linux do the threads that it starts inherit that.
pub fn lower_this_thread() {
    if !IS_LOW.replace(true) {
        system::lower_this_thread();
    }
}

/// Whether [`lower_this_thread`] has been called here, so that a thread which works for this one should call it too.
pub fn is_this_thread_low() -> bool {
    IS_LOW.get()
}

/// Gives the lowest priority to every thread of `child`, which must lead a process group of its own.
pub fn lower_process(child: &Child) {
    system::lower_process(child);
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    #[test]
    fn one_thread_is_lowered_and_no_other() {
        let before = system::level_of_this_thread();
        let lowered = thread::spawn(|| {
            lower_this_thread();
            (system::level_of_this_thread(), is_this_thread_low())
        });
        assert_eq!(lowered.join().unwrap(), (before.min(system::LOW_LEVEL), true));
        assert_eq!((system::level_of_this_thread(), is_this_thread_low()), (before, false));
    }
}
