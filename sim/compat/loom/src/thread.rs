//! Threads, as in [`std::thread`].

pub use replait::thread::{AccessError, LocalKey, panicking, park, yield_now};
pub use replait_compat::thread::{JoinHandle, Thread, ThreadId};

use std::io;

/// A handle to the thread that calls it. A model's first thread has no name.
#[track_caller]
pub fn current() -> Thread {
    replait_compat::thread::handle(replait::thread::current(), None)
}

/// Starts a thread that runs `f`.
#[track_caller]
pub fn spawn<F: FnOnce() -> T + 'static, T: 'static>(f: F) -> JoinHandle<T> {
    replait_compat::thread::spawn(Builder::new().0, f).expect("failed to spawn thread")
}

/// The settings of a new thread.
#[derive(Debug)]
pub struct Builder(replait::thread::Builder);

impl Builder {
    /// No name, and the default stack size.
    #[expect(clippy::new_without_default, reason = "loom's has no default")]
    pub fn new() -> Self {
        Self(replait::thread::Builder::new())
    }

    /// Names the thread.
    pub fn name(self, name: String) -> Self {
        Self(self.0.name(name))
    }

    /// Asks for a stack of at least `size` words, which is how loom takes it.
    pub fn stack_size(self, size: usize) -> Self {
        Self(self.0.stack_size(size.saturating_mul(size_of::<usize>())))
    }

    /// Starts a thread that runs `f`.
    #[track_caller]
    pub fn spawn<F, T>(self, f: F) -> io::Result<JoinHandle<T>>
    where
        F: FnOnce() -> T + Send + 'static,
        T: Send + 'static,
    {
        replait_compat::thread::spawn(self.0, f)
    }
}
