use super::sys;
use crate::sync::atomic::AtomicU32;
use std::ops::Deref;
use std::time::Duration;

/// A 32-bit atomic word that threads can sleep on.
///
/// This is the kernel's futex on Linux, and a queue of parked threads elsewhere. Waiting and waking
/// order no memory: the word's own operations must do that.
///
/// ```
/// use replait::{os::Futex, sync::atomic::Ordering, thread};
///
/// let ready = Futex::new(0);
/// thread::scope(|scope| {
///     scope.spawn(|| {
///         ready.store(1, Ordering::Release);
///         ready.wake(1);
///     });
///     while ready.load(Ordering::Acquire) == 0 {
///         ready.wait(0, None);
///     }
/// });
/// ```
#[derive(Debug, Default)]
pub struct Futex(AtomicU32);

impl Futex {
    /// A word that holds `value`.
    pub const fn new(value: u32) -> Self {
        Self(AtomicU32::new(value))
    }

    /// Sleeps if the word holds `expected`, comparing and falling asleep as one step.
    ///
    /// Returns `false` only if `timeout` passed. It may return for no reason, so check the word.
    #[inline]
    pub fn wait(&self, expected: u32, timeout: Option<Duration>) -> bool {
        sys::futex::wait(&self.0, expected, timeout)
    }

    /// Wakes any `n` sleepers, or all if there are fewer, and returns how many that was.
    #[inline]
    pub fn wake(&self, n: usize) -> usize {
        sys::futex::wake(&self.0, n)
    }
}

impl Deref for Futex {
    type Target = AtomicU32;

    fn deref(&self) -> &AtomicU32 {
        &self.0
    }
}
