use super::sys;
use crate::sync::atomic::AtomicU32;
#[cfg(feature = "sim")]
use crate::{api::os::Sleepers, engine::Run};
use std::ops::Deref;
use std::time::Duration;

/// A 32-bit atomic word that threads can sleep on.
///
/// This is the kernel's futex on Linux. Elsewhere it is a table of parked threads, which allocates
/// when it grows. Waiting and waking order no memory: the word's own operations must do that.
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
pub struct Futex {
    word: AtomicU32,
    #[cfg(feature = "sim")]
    sleepers: Sleepers,
}

impl Futex {
    /// A word that holds `value`.
    pub const fn new(value: u32) -> Self {
        Self {
            word: AtomicU32::new(value),
            #[cfg(feature = "sim")]
            sleepers: Sleepers::new(),
        }
    }

    /// Sleeps if the word holds `expected`, comparing and falling asleep as one step.
    ///
    /// Returns `false` only if `timeout` passed. It may return for no reason, so check the word.
    #[inline]
    #[cfg_attr(feature = "sim", track_caller)]
    pub fn wait(&self, expected: u32, timeout: Option<Duration>) -> bool {
        #[cfg(feature = "sim")]
        if let Some(run) = Run::current() {
            return self.sleepers.wait(run, &self.word, expected, timeout);
        }
        sys::futex::wait(self.real(), expected, timeout)
    }

    /// Wakes any `n` sleepers, or all if there are fewer, and returns how many that was.
    #[inline]
    #[cfg_attr(feature = "sim", track_caller)]
    pub fn wake(&self, n: usize) -> usize {
        #[cfg(feature = "sim")]
        if let Some(run) = Run::current() {
            return self.sleepers.wake(run, n);
        }
        sys::futex::wake(self.real(), n)
    }

    #[inline]
    fn real(&self) -> &std::sync::atomic::AtomicU32 {
        cfg_select! {
            feature = "sim" => self.word.real(),
            _ => &self.word,
        }
    }
}

impl Deref for Futex {
    type Target = AtomicU32;

    fn deref(&self) -> &AtomicU32 {
        &self.word
    }
}
