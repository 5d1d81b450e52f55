use crate::queue::{Item, Queue};
use crate::task::{Task, traced};
use crate::{Error, catch, inside, resume, unpoisoned};
use replait::sync::{Arc, Condvar, Mutex, MutexGuard};
use replait::trace;
use replait_futures::{Executor, Job};
use std::fmt;

/// A queue of handlers with no thread of its own: callers lend theirs, as with Asio's `io_context`.
/// Clones share it, and handlers that never ran are dropped with the last.
///
/// It stops when it runs out of work, which is queued or running handlers and [`WorkGuard`]s.
///
/// ```
/// let context = replait_pool::Context::new();
/// context.post(|| println!("on the thread that calls run"));
/// assert_eq!(context.run()?, 1);
/// assert!(context.is_stopped());
/// # Ok::<(), replait_pool::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Context(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    /// Signalled for each new handler, and for a stop.
    changed: Condvar,
}

#[derive(Default)]
struct State {
    ready: Queue,
    /// Running handlers and work guards.
    holds: usize,
    stopped: bool,
    /// Calls of `run`, `run_one` and `poll` that have not returned.
    runners: usize,
}

impl Context {
    /// An empty context.
    pub fn new() -> Self {
        Self::default()
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        unpoisoned(self.0.state.lock())
    }

    /// Queues `handler`, and never runs it inside this call. A stopped context keeps it until it
    /// is restarted.
    #[track_caller]
    pub fn post(&self, handler: impl FnOnce() + Send + 'static) {
        self.enqueue(Task::new(traced(handler)));
    }

    /// Runs `handler` at once if this thread is running the context, and posts it otherwise.
    #[track_caller]
    pub fn dispatch(&self, handler: impl FnOnce() + Send + 'static) {
        if self.is_current() { handler() } else { self.post(handler) }
    }

    #[track_caller]
    fn enqueue(&self, item: impl Item) {
        let _row = trace::call(format_args!("post a handler"));
        tracing::trace!(kind = "job", "callback submitted");
        item.push_onto(&mut self.lock().ready);
        self.0.changed.notify_one();
    }

    fn is_current(&self) -> bool {
        inside::is_inside::<Shared>(&self.0)
    }

    /// Keeps the context from running out of work until the guard is dropped.
    pub fn guard(&self) -> WorkGuard {
        let _folded = trace::internal();
        self.lock().holds += 1;
        WorkGuard(self.clone())
    }

    /// Runs handlers until the context stops, and returns how many. From one of its own handlers it
    /// fails with [`Error::WouldDeadlock`].
    ///
    /// # Panics
    ///
    /// With a handler's panic. The context carries on, and needs no restart.
    #[track_caller]
    pub fn run(&self) -> Result<usize, Error> {
        self.lend_and_wait(usize::MAX)
    }

    /// Like [`run`](Self::run), but returns after one handler. Says whether it ran one.
    #[track_caller]
    pub fn run_one(&self) -> Result<bool, Error> {
        Ok(self.lend_and_wait(1)? == 1)
    }

    /// Like [`run`](Self::run), but returns instead of waiting when no handler is ready.
    #[track_caller]
    pub fn poll(&self) -> usize {
        self.lend(usize::MAX, false)
    }

    #[track_caller]
    fn lend_and_wait(&self, limit: usize) -> Result<usize, Error> {
        if self.is_current() { Err(Error::WouldDeadlock) } else { Ok(self.lend(limit, true)) }
    }

    #[track_caller]
    fn lend(&self, limit: usize, may_wait: bool) -> usize {
        let _row = trace::call(format_args!("run context"));
        let _inside = inside::enter::<Shared>(&self.0);
        let (mut count, mut verdict) = (0, Ok(()));
        let mut state = self.lock();
        state.runners += 1;
        self.stop_if_dry(&mut state);
        while !state.stopped && count < limit && verdict.is_ok() {
            if let Some(task) = state.ready.pop() {
                state.holds += 1;
                drop(state);
                verdict = catch(|| task.run());
                count += 1;
                state = self.lock();
                state.holds -= 1;
                self.stop_if_dry(&mut state);
            } else if may_wait {
                state = unpoisoned(self.0.changed.wait(state));
            } else {
                break;
            }
        }
        state.runners -= 1;
        drop(state);
        resume(verdict.map(|()| count))
    }

    fn stop_if_dry(&self, state: &mut State) {
        if state.holds == 0 && state.ready.is_empty() {
            self.halt(state);
        }
    }

    fn halt(&self, state: &mut State) {
        state.stopped = true;
        self.0.changed.notify_all();
    }

    /// Makes every run return after its current handler. It neither waits nor drops a handler.
    #[track_caller]
    pub fn stop(&self) {
        let _row = trace::call(format_args!("stop context"));
        self.halt(&mut self.lock());
    }

    /// Whether the context was stopped or ran out of work. Runs return at once while it is so.
    pub fn is_stopped(&self) -> bool {
        self.lock().stopped
    }

    /// Lets a stopped context run again. Fails with [`Error::Busy`] while a run has not returned.
    pub fn restart(&self) -> Result<(), Error> {
        let mut state = self.lock();
        if state.runners > 0 {
            return Err(Error::Busy);
        }
        state.stopped = false;
        Ok(())
    }
}

/// Queues the job through its own link, with no allocation.
impl Executor for Context {
    #[track_caller]
    fn submit(&self, job: Job) {
        self.enqueue(job);
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").finish_non_exhaustive()
    }
}

/// Counts as work of a [`Context`]. Dropping the last one is the shutdown that drains.
#[derive(Debug)]
#[must_use = "the context may run out of work once this is dropped"]
pub struct WorkGuard(Context);

impl WorkGuard {
    /// The context that this keeps going.
    pub fn context(&self) -> &Context {
        &self.0
    }
}

impl Drop for WorkGuard {
    fn drop(&mut self) {
        let _folded = trace::internal();
        let mut state = self.0.lock();
        state.holds -= 1;
        self.0.stop_if_dry(&mut state);
    }
}
