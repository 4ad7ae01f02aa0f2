//! The allocator: mimalloc on Linux, and the system's elsewhere.

/// With glibc's allocator, a first index fragments the heap to more than twice what it needs.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Hands freed memory back to the system. The allocator of macOS does that by itself.
pub fn release_memory() {
    #[cfg(target_os = "linux")]
    mimalloc::collect(true);
}
