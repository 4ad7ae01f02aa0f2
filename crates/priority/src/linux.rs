//! On Linux, each thread has a niceness of its own.

use std::process::Child;

use rustix::process::{Pid, setpriority_pgrp, setpriority_process};

const THREAD_NICENESS: i32 = 10;
const HIGHEST_NICENESS: i32 = 19;

pub fn lower_this_thread() {
    // On any other system, this would lower the whole process.
    if cfg!(target_os = "linux")
        && rustix::process::getpriority_process(None).is_ok_and(|it| it < THREAD_NICENESS)
    {
        let _ = setpriority_process(None, THREAD_NICENESS);
    }
}

pub fn lower_process(child: &Child) {
    // Only the call for a group reaches every thread.
    let _ = setpriority_pgrp(Some(Pid::from_child(child)), HIGHEST_NICENESS);
}

#[cfg(test)]
pub const LOW_LEVEL: i32 = -THREAD_NICENESS;

/// The higher, the sooner it runs.
#[cfg(test)]
pub fn level_of_this_thread() -> i32 {
    -rustix::process::getpriority_process(None).unwrap()
}
