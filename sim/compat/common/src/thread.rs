//! Threads as both peers have them: numbered from 0, and a panic in any fails the test.

use replait::adapters::{current_thread, thread_number};
use std::{fmt, io, panic};

/// [`std::thread_local!`], with a value for each thread of a run. A lifetime that the type leaves
/// out is `'static`.
#[macro_export]
macro_rules! thread_local {
    ($($(#[$attribute:meta])* $vis:vis static $name:ident: $type:ty = $init:expr);* $(;)?) => {$(
        $crate::thread::strict_thread_local! {
            $(#[$attribute])*
            $vis static $name: <fn(&'static ()) -> $type as $crate::thread::Returns>::Type = $init
        }
    )*};
}

#[doc(hidden)]
pub use replait::thread_local as strict_thread_local;

/// Names a function's return type, whose lifetimes the compiler fills in.
#[doc(hidden)]
pub trait Returns {
    type Type;
}

impl<T> Returns for fn(&'static ()) -> T {
    type Type = T;
}

/// A handle to a thread.
#[derive(Clone, Debug)]
pub struct Thread {
    inner: replait::thread::Thread,
    id: ThreadId,
    /// Replaces replait's name for the first thread.
    main_name: Option<&'static str>,
}

/// Names a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ThreadId(usize);

impl From<ThreadId> for usize {
    fn from(id: ThreadId) -> Self {
        id.0
    }
}

impl Thread {
    /// The thread's id.
    pub fn id(&self) -> ThreadId {
        self.id
    }

    /// The thread's name.
    pub fn name(&self) -> Option<&str> {
        if self.id == ThreadId(0) { self.main_name } else { self.inner.name() }
    }

    /// Gives the thread the token that `park` waits for.
    #[track_caller]
    pub fn unpark(&self) {
        self.inner.unpark();
    }
}

/// The handle to a thread of this run, of which the first is called `main_name`.
#[track_caller]
pub fn handle(inner: replait::thread::Thread, main_name: Option<&'static str>) -> Thread {
    expect_run("a thread's handle");
    let id = ThreadId(thread_number(inner.id()).expect("the thread is of this run"));
    Thread { inner, id, main_name }
}

/// The number of the current thread.
///
/// # Panics
///
/// Outside a run, with a message about `what`.
#[track_caller]
pub fn expect_run(what: &str) -> usize {
    match current_thread() {
        Some(thread) => thread,
        None => panic!("{what} can be used only inside a model"),
    }
}

/// Passes on a joined thread's panic, so that a test cannot overlook it.
pub fn joined<T>(result: std::thread::Result<T>) -> std::thread::Result<T> {
    result.or_else(|payload| panic::resume_unwind(payload))
}

/// A value that goes from one thread of a run to another.
struct SameOsThread<T>(T);

// SAFETY: `spawn` makes these only in a run, whose threads all take turns on one OS thread.
unsafe impl<T> Send for SameOsThread<T> {}

impl<T> SameOsThread<T> {
    /// A method, so that a closure captures the whole and not the field.
    fn into_inner(self) -> T {
        self.0
    }
}

/// The right to join a thread. Dropping it detaches the thread.
pub struct JoinHandle<T> {
    inner: replait::thread::JoinHandle<SameOsThread<T>>,
    thread: Thread,
}

impl<T> panic::UnwindSafe for JoinHandle<T> {}
impl<T> panic::RefUnwindSafe for JoinHandle<T> {}

impl<T> JoinHandle<T> {
    /// Waits for the thread to end. If it panicked, so does this call.
    #[track_caller]
    pub fn join(self) -> std::thread::Result<T> {
        joined(self.inner.join()).map(SameOsThread::into_inner)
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

impl<T> fmt::Debug for JoinHandle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.fmt(f)
    }
}

/// Starts a thread of the current run. Nothing needs to be `Send`.
#[track_caller]
pub fn spawn<T: 'static>(
    builder: replait::thread::Builder,
    f: impl FnOnce() -> T + 'static,
) -> io::Result<JoinHandle<T>> {
    expect_run("`spawn`");
    let f = SameOsThread(f);
    let inner = builder.spawn(move || SameOsThread(f.into_inner()()))?;
    Ok(JoinHandle { thread: handle(inner.thread().clone(), None), inner })
}
