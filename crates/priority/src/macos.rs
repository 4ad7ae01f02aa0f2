//! On macOS, a thread is scheduled by its class of service, and then niceness has no effect on it.

#![expect(unsafe_code, reason = "only the C library has these calls")]

use std::process::Child;

use libc::qos_class_t::QOS_CLASS_UTILITY;

pub fn lower_this_thread() {
    // Not the class for the background, which throttles the disk too: a search may be waiting for this thread.
    // SAFETY: the call takes only numbers.
    unsafe { libc::pthread_set_qos_class_self_np(QOS_CLASS_UTILITY, 0) };
}

pub fn lower_process(child: &Child) {
    // SAFETY: the call takes only numbers.
    unsafe { libc::setpriority(libc::PRIO_DARWIN_PROCESS, child.id(), libc::PRIO_DARWIN_BG) };
}

#[cfg(test)]
pub const LOW_LEVEL: i32 = QOS_CLASS_UTILITY as i32;

/// The higher, the sooner it runs.
#[cfg(test)]
pub fn level_of_this_thread() -> i32 {
    let (mut class, mut offset) = (QOS_CLASS_UTILITY, 0);
    // SAFETY: both pointers are to variables that outlive the call.
    assert_eq!(unsafe { libc::pthread_get_qos_class_np(libc::pthread_self(), &mut class, &mut offset) }, 0);
    class as i32
}
