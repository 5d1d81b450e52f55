//! Threads, as in [`std::thread`].

pub use replait::thread::{AccessError, LocalKey, Result, panicking, yield_now};
pub use replait_compat::thread::{JoinHandle, Thread, ThreadId};

use crate::current;
use crate::execution::{Attachment, end_thread, new_thread};
use replait_compat::settings::{is_strict, timeout};
use replait_compat::thread::{handle, joined};
use std::io;
use std::time::Duration;

pub(crate) const MAIN_NAME: &str = "main-thread";

/// A handle to the thread that calls it.
#[track_caller]
pub fn current() -> Thread {
    handle(replait::thread::current(), Some(MAIN_NAME))
}

/// Lets other threads run. Time passes only under `REPLAIT_STRICT`.
#[track_caller]
pub fn sleep(duration: Duration) {
    // Not a yield, which would keep a search from running this thread through many sleeps.
    replait::thread::sleep(if is_strict() { duration } else { Duration::ZERO });
}

/// Blocks until this thread has been given a token, and uses it up. It may return for no reason.
#[track_caller]
pub fn park() {
    park_timeout(Duration::MAX);
}

/// [`park`], with a timeout that counts only under `REPLAIT_STRICT`.
#[track_caller]
pub fn park_timeout(duration: Duration) {
    if replait::fault("park returns for no reason") {
        yield_now();
    } else {
        replait::thread::park_timeout(timeout(duration));
    }
}

/// Starts a thread that runs `f`.
#[track_caller]
pub fn spawn<F: FnOnce() -> T + Send + 'static, T: Send + 'static>(f: F) -> JoinHandle<T> {
    Builder::new().spawn(f).expect("failed to spawn thread")
}

/// The settings of a new thread.
#[derive(Debug, Default)]
pub struct Builder {
    name: Option<String>,
    stack_size: Option<usize>,
}

impl Builder {
    /// No name, and the stack size of the [`Config`](crate::Config).
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the thread.
    pub fn name(self, name: String) -> Self {
        Self { name: Some(name), ..self }
    }

    /// Asks for a stack of at least `size` bytes.
    pub fn stack_size(self, size: usize) -> Self {
        Self { stack_size: Some(size), ..self }
    }

    /// Starts a thread that runs `f`.
    #[track_caller]
    pub fn spawn<F, T>(self, f: F) -> io::Result<JoinHandle<T>>
    where
        F: FnOnce() -> T + Send + 'static,
        T: Send + 'static,
    {
        let builder = self.name.into_iter().fold(new_thread(), replait::thread::Builder::name);
        let builder = self.stack_size.into_iter().fold(builder, |it, size| it.stack_size(size));
        let attachment = Attachment::new();
        replait_compat::thread::spawn(builder, move || {
            let _attachment = attachment;
            let result = f();
            end_thread();
            result
        })
        .inspect(|child| current::adopt(child.thread()))
    }
}

/// Lends `f` a scope, whose threads may borrow from the caller and have all ended when this returns.
#[track_caller]
pub fn scope<'env, F, T>(f: F) -> T
where
    F: for<'scope> FnOnce(&'scope Scope<'scope, 'env>) -> T,
{
    // SAFETY: `Scope` is a transparent wrapper.
    replait::thread::scope(|scope| f(unsafe { &*std::ptr::from_ref(scope).cast() }))
}

/// Starts threads that may borrow for `'env`.
#[derive(Debug)]
#[repr(transparent)]
pub struct Scope<'scope, 'env: 'scope>(replait::thread::Scope<'scope, 'env>);

impl<'scope> Scope<'scope, '_> {
    /// Starts a thread that runs `f`.
    #[track_caller]
    pub fn spawn<F, T>(&'scope self, f: F) -> ScopedJoinHandle<'scope, T>
    where
        F: FnOnce() -> T + Send + 'scope,
        T: Send + 'scope,
    {
        let inner = new_thread().spawn_scoped(&self.0, f).expect("failed to spawn thread");
        let thread = handle(inner.thread().clone(), None);
        current::adopt(&thread);
        ScopedJoinHandle { thread, inner }
    }
}

/// The right to join a thread of a [`Scope`].
#[derive(Debug)]
pub struct ScopedJoinHandle<'scope, T> {
    inner: replait::thread::ScopedJoinHandle<'scope, T>,
    thread: Thread,
}

impl<T> ScopedJoinHandle<'_, T> {
    /// Waits for the thread to end. If it panicked, so does this call.
    #[track_caller]
    pub fn join(self) -> Result<T> {
        joined(self.inner.join())
    }

    /// The thread.
    pub fn thread(&self) -> &Thread {
        &self.thread
    }

    /// Whether the thread has ended.
    #[track_caller]
    pub fn is_finished(&self) -> bool {
        self.inner.is_finished()
    }
}
