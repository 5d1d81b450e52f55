//! The `futex` system call.

use rustix::io::Errno;
use rustix::thread::futex::{self, Flags, Timespec};
use std::sync::atomic::AtomicU32;
use std::time::Duration;

pub(crate) fn wait(word: &AtomicU32, expected: u32, timeout: Option<Duration>) -> bool {
    // A timeout too long to express is as good as none.
    let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
    futex::wait(word, Flags::PRIVATE, expected, timeout.as_ref()) != Err(Errno::TIMEDOUT)
}

pub(crate) fn wake(word: &AtomicU32, n: usize) -> usize {
    // The kernel wakes one thread when asked for none, and reads the count as signed.
    if n == 0 {
        return 0;
    }
    let n = n.min(i32::MAX as usize) as u32;
    futex::wake(word, Flags::PRIVATE, n).expect("waking a valid futex cannot fail")
}
