use crate::queue::Item;
use crate::scheduler::{Phase, Scheduler};
use crate::task::{Small, traced};
use crate::{Builder, Environment, Error, Priority, resume};
use replait::sync::Arc;
use replait::trace;
use replait_futures::{Executor, Job};
use std::fmt;

/// A handle to a pool of worker threads. Clones share the pool.
///
/// Dropping the last handle neither waits nor cancels: the workers finish what is queued and end.
/// Every object holds a handle. Call [`join`](Self::join) to wait for the end.
///
/// ```
/// let pool = replait_pool::Pool::new();
/// let (sender, receiver) = std::sync::mpsc::channel();
/// pool.post(move || sender.send(6 * 7).unwrap())?;
/// assert_eq!(receiver.recv(), Ok(42));
/// pool.join()?;
/// # Ok::<(), replait_pool::Error>(())
/// ```
#[derive(Clone)]
pub struct Pool(Arc<Owner>);

/// Workers hold the scheduler but not this, so it goes with the last handle.
struct Owner(Scheduler);

impl Drop for Owner {
    fn drop(&mut self) {
        let _folded = trace::internal();
        self.0.stop(Phase::Stopped);
    }
}

impl Pool {
    /// A pool with the default settings. It starts no thread until it has work.
    #[track_caller]
    pub fn new() -> Self {
        Self::builder().build().expect("a pool without a minimum starts no thread")
    }

    /// The settings for a pool.
    pub fn builder() -> Builder {
        Builder::default()
    }

    pub(crate) fn own(scheduler: Scheduler) -> Self {
        Self(Arc::new(Owner(scheduler)))
    }

    #[inline]
    pub(crate) fn scheduler(&self) -> &Scheduler {
        &self.0.0
    }

    /// Queues `work` to run once. It allocates nothing of its own for up to three words of captures.
    ///
    /// Fails if the pool has stopped, or cannot start a worker and has none but those that run long.
    #[inline]
    #[track_caller]
    pub fn post(&self, work: impl FnOnce() + Send + 'static) -> Result<(), Error> {
        // SAFETY: `work` borrows nothing.
        unsafe { self.post_borrowing(Priority::Normal, work) }
    }

    /// # Safety
    ///
    /// What `work` borrows outlives the pool's threads.
    #[inline]
    #[track_caller]
    pub(crate) unsafe fn post_borrowing(
        &self,
        priority: Priority,
        work: impl FnOnce() + Send,
    ) -> Result<(), Error> {
        // SAFETY: a task is run or dropped before the pool's threads end.
        match unsafe { Small::borrowing(traced(work)) } {
            Ok(small) => self.enqueue(priority, small),
            Err(boxed) => self.enqueue(priority, boxed),
        }
    }

    /// Runs `work` at once if this thread is one of the pool's workers, and posts it otherwise.
    #[track_caller]
    pub fn dispatch(&self, work: impl FnOnce() + Send + 'static) -> Result<(), Error> {
        if !self.scheduler().is_current() {
            return self.post(work);
        }
        let _row = trace::call(format_args!("dispatch a job"));
        drop(self.scheduler().open()?);
        traced(work)();
        Ok(())
    }

    #[inline]
    #[track_caller]
    pub(crate) fn enqueue(&self, priority: Priority, item: impl Item) -> Result<(), Error> {
        let _row = trace::call(format_args!("post a job"));
        tracing::trace!(kind = "job", "callback submitted");
        self.scheduler().submit(priority, item)
    }

    /// The default environment, in which to create work objects, timers and waits.
    pub fn env(&self) -> Environment<'static> {
        Environment::new(self.clone())
    }

    /// Runs `body` with an environment whose callbacks may borrow: see [`Environment::scope`].
    #[track_caller]
    pub fn scope<'env, R>(&self, body: impl FnOnce(&Environment<'env>) -> R) -> R {
        self.env().scope(body)
    }

    /// How many workers there are now.
    pub fn threads(&self) -> usize {
        self.scheduler().lock().threads()
    }

    /// The fewest workers that the pool keeps.
    pub fn min_threads(&self) -> usize {
        self.scheduler().lock().limits().min
    }

    /// The most workers that the pool starts.
    pub fn max_threads(&self) -> usize {
        self.scheduler().lock().limits().max
    }

    /// Changes the [minimum](Builder::min_threads) and starts the missing workers. If one cannot be
    /// started, the old limits stay.
    #[track_caller]
    pub fn set_min_threads(&self, min: usize) -> Result<(), Error> {
        let _row = trace::call(format_args!("set min threads to {min}"));
        let mut state = self.scheduler().open()?;
        let limits = state.limits().with_min(min);
        state.set_limits(limits)
    }

    /// Changes the [maximum](Builder::max_threads). Workers above it leave between callbacks.
    #[track_caller]
    pub fn set_max_threads(&self, max: usize) {
        let _row = trace::call(format_args!("set max threads to {max}"));
        let mut state = self.scheduler().lock();
        let limits = state.limits().with_max(max);
        state.set_limits(limits).expect("a maximum asks for no new worker");
    }

    /// The stack size for new workers, if one was set.
    pub fn stack_size(&self) -> Option<usize> {
        *self.scheduler().lock().stack_size()
    }

    /// Sets the stack size, in bytes, of the workers that start from now on.
    pub fn set_stack_size(&self, bytes: usize) {
        *self.scheduler().lock().stack_size() = Some(bytes);
    }

    /// Stops as soon as nothing is queued or running, and accepts work until then.
    #[track_caller]
    pub fn soft_stop(&self) {
        let _row = trace::call(format_args!("soft stop pool"));
        self.scheduler().stop(Phase::Finishing);
    }

    /// Refuses all further work and disarms timers and waits. What is queued still runs.
    #[track_caller]
    pub fn stop(&self) {
        let _row = trace::call(format_args!("stop pool"));
        self.scheduler().stop(Phase::Stopped);
    }

    /// Like [`stop`](Self::stop), but cancels what is queued, on this thread. What is running
    /// finishes.
    ///
    /// # Panics
    ///
    /// With the first panic of a cancelled closure's destructor, once all are dropped.
    #[track_caller]
    pub fn hard_stop(&self) {
        let _row = trace::call(format_args!("hard stop pool"));
        self.scheduler().stop(Phase::Cancelled);
    }

    /// Waits until the pool's threads have ended, after a [soft stop](Self::soft_stop) if it has
    /// not been stopped yet. On one of its own workers it fails with [`Error::WouldDeadlock`].
    ///
    /// # Panics
    ///
    /// With a callback's panic, unless a [handler](Builder::on_panic), a scope, a request or an
    /// earlier `join` took it.
    #[track_caller]
    pub fn join(&self) -> Result<(), Error> {
        let _row = trace::call(format_args!("join pool"));
        if self.scheduler().is_current() {
            return Err(Error::WouldDeadlock);
        }
        self.scheduler().stop(Phase::Finishing);
        resume(self.scheduler().join());
        Ok(())
    }
}

/// Queues the job through its own link, with no allocation. A refused job is dropped.
impl Executor for Pool {
    #[inline]
    #[track_caller]
    fn submit(&self, job: Job) {
        _ = self.enqueue(Priority::Normal, job);
    }
}

impl Default for Pool {
    #[track_caller]
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Pool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pool").finish_non_exhaustive()
    }
}
