//! An executor that runs jobs when it is told to.

use super::{Inbox, JobList};
use crate::{Executor, Job};
use replait::sync::Arc;
use replait::trace;
use std::cell::Cell;
use std::fmt;

/// A queue that its owner drains, in the order of submission. Any thread may submit through a
/// [`handle`](Self::handle). Dropping it cancels the queued jobs and refuses later ones.
///
/// ```
/// use replait_futures::{Manual, run};
///
/// let manual = Manual::new();
/// let future = run(manual.handle(), || 6).then(|n| n + 1);
/// assert!(manual.run_one());
/// assert_eq!(manual.drain(), 1);
/// assert_eq!(future.get(), Ok(7));
/// ```
pub struct Manual {
    handle: ManualHandle,
    /// Jobs that are older than any in the inbox.
    batch: Cell<JobList>,
}

/// Submits to a [`Manual`].
#[derive(Clone)]
pub struct ManualHandle(Arc<Inbox>);

impl Manual {
    /// An empty queue.
    pub fn new() -> Self {
        Self { handle: ManualHandle(Arc::new(Inbox::open())), batch: Cell::default() }
    }

    /// The executor to give to futures and strands.
    pub fn handle(&self) -> ManualHandle {
        self.handle.clone()
    }

    /// Runs the oldest job, and returns whether there was one. Its panic leaves the rest queued.
    #[track_caller]
    pub fn run_one(&self) -> bool {
        let job = {
            let _call = trace::call(format_args!("take a job"));
            let batch = self.batch.take();
            let mut batch = if batch.is_empty() { self.handle.0.take() } else { batch };
            let job = batch.pop();
            self.batch.set(batch);
            job
        };
        job.map(Job::run).is_some()
    }

    /// Runs jobs until none is left, including those added meanwhile, and returns how many ran.
    #[track_caller]
    pub fn drain(&self) -> usize {
        let mut count = 0;
        while self.run_one() {
            count += 1;
        }
        count
    }
}

impl Default for Manual {
    fn default() -> Self {
        Self::new()
    }
}

impl Executor for Manual {
    fn submit(&self, job: Job) {
        self.handle.submit(job);
    }
}

impl Executor for ManualHandle {
    fn submit(&self, job: Job) {
        let _folded = trace::internal();
        drop(self.0.push_unless_sealed(job));
    }
}

impl Drop for Manual {
    fn drop(&mut self) {
        let _folded = trace::internal();
        let newer = self.handle.0.seal().reversed();
        drop((self.batch.take(), newer));
    }
}

impl fmt::Debug for Manual {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Manual").finish_non_exhaustive()
    }
}

impl fmt::Debug for ManualHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ManualHandle").finish_non_exhaustive()
    }
}
