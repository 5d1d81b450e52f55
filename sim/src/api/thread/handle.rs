use super::{local, park};
use crate::engine::{self, Run};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// A handle to a thread, as [`std::thread::Thread`].
#[derive(Clone)]
pub struct Thread(Handle);

#[derive(Clone)]
enum Handle {
    Real(std::thread::Thread),
    Simulated(Simulated, Option<Arc<str>>),
}

/// Names a thread, as [`std::thread::ThreadId`]. It prints and hashes the same in every replay.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ThreadId(Id);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Id {
    Real(std::thread::ThreadId),
    Simulated(Simulated),
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Simulated {
    serial: u64,
    thread: engine::ThreadId,
}

/// A handle to the thread that calls it.
#[must_use]
pub fn current() -> Thread {
    let Some(run) = Run::current() else { return Thread::real(std::thread::current()) };
    let is_main = run.thread() == engine::ThreadId::MAIN;
    Thread::simulated(
        run,
        run.thread(),
        if is_main { Some("main".into()) } else { local::name(run) },
    )
}

impl Thread {
    pub(super) fn real(thread: std::thread::Thread) -> Self {
        Self(Handle::Real(thread))
    }

    pub(super) fn simulated(run: Run, thread: engine::ThreadId, name: Option<Arc<str>>) -> Self {
        Self(Handle::Simulated(Simulated { serial: run.serial(), thread }, name))
    }

    /// Gives the thread the token that [`park`](super::park()) waits for.
    #[track_caller]
    pub fn unpark(&self) {
        if let Handle::Real(thread) = &self.0 {
            thread.unpark();
        } else if let Some((run, thread)) = self.id().in_this_run() {
            park::unpark(run, thread);
        }
    }

    /// The thread's id.
    #[must_use]
    pub fn id(&self) -> ThreadId {
        ThreadId(match &self.0 {
            Handle::Real(thread) => Id::Real(thread.id()),
            Handle::Simulated(thread, _) => Id::Simulated(*thread),
        })
    }

    /// The thread's name. A run's first thread is called `main`.
    #[must_use]
    pub fn name(&self) -> Option<&str> {
        match &self.0 {
            Handle::Real(thread) => thread.name(),
            Handle::Simulated(_, name) => name.as_deref(),
        }
    }
}

impl ThreadId {
    pub(crate) fn in_this_run(self) -> Option<(Run, engine::ThreadId)> {
        let Id::Simulated(Simulated { serial, thread }) = self.0 else { return None };
        Some((Run::current().filter(|run| run.serial() == serial)?, thread))
    }

    /// Hands the thread's panic over to the program, so that it no longer fails the run by itself.
    pub(super) fn claim_panic(self) {
        if let Some((run, thread)) = self.in_this_run() {
            run.claim_panic(thread);
        }
    }
}

impl Hash for Simulated {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.thread.hash(state);
    }
}

impl fmt::Debug for ThreadId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Id::Real(id) => id.fmt(f),
            Id::Simulated(id) => f.debug_tuple("ThreadId").field(&(id.thread.0 + 1)).finish(),
        }
    }
}

impl fmt::Debug for Thread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Thread")
            .field("id", &self.id())
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}
