//! A first-in, first-out queue of closures and jobs. Its owner provides the lock.

use crate::panic::{catch, keep_first, resume};
use crate::ring::Ring;
use crate::task::{Task, traced};
use replait::sync::atomic::Ordering::Relaxed;
use replait::time::{Duration, Instant};
use replait_futures::{Job, JobHeader};
use std::ptr::NonNull;

/// A queue keeps room for this many tasks when its pool goes idle.
const IDLE_CAPACITY: usize = 1 << 12;

/// Closures sit side by side in a ring, and jobs are linked behind them, so that neither takes an
/// allocation of its own. Dropping the queue cancels them in order.
#[derive(Default)]
pub(crate) struct Queue {
    ring: Ring,
    jobs: JobList,
    spare_since: Option<Instant>,
}

/// What a [`Queue`] takes.
pub(crate) trait Item {
    fn push_onto(self, queue: &mut Queue);
}

impl<T: Into<Task>> Item for T {
    #[inline(always)]
    fn push_onto(self, queue: &mut Queue) {
        if queue.jobs.len > 0 {
            queue.move_jobs_to_ring();
        }
        queue.ring.push(self);
    }
}

impl Item for Job {
    #[inline]
    fn push_onto(self, queue: &mut Queue) {
        queue.jobs.push(self);
    }
}

impl Queue {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.ring.len() + self.jobs.len
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<Task> {
        self.ring.pop().or_else(|| self.jobs.pop_task())
    }

    /// Moves the oldest `count` entries to the back of `other`.
    pub(crate) fn hand_over(&mut self, count: usize, other: &mut Self) {
        let closures = count.min(self.ring.len());
        (0..closures).filter_map(|_| self.ring.pop()).for_each(|task| task.push_onto(other));
        (closures..count).filter_map(|_| self.jobs.pop()).for_each(|job| job.push_onto(other));
    }

    /// Gives back the memory that a burst took, but only `delay` after the first call that could
    /// have: taking it again costs more than the burst's tasks do. Says whether any is left to give.
    pub(crate) fn trim(&mut self, delay: Duration) -> bool {
        if self.ring.capacity() > IDLE_CAPACITY
            && self.is_empty()
            && self.spare_since.get_or_insert_with(Instant::now).elapsed() >= delay
        {
            *self = Self::default();
        }
        self.spare_since.is_some()
    }

    /// Keeps the order when a closure is about to follow the jobs.
    #[cold]
    fn move_jobs_to_ring(&mut self) {
        while let Some(task) = self.jobs.pop_task() {
            self.ring.push(task);
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        let mut verdict = Ok(());
        while let Some(task) = self.pop() {
            keep_first(&mut verdict, catch(|| drop(task)));
        }
        resume(verdict);
    }
}

/// Jobs chained through their own links. The owner's lock orders every access to a link.
#[derive(Default)]
struct JobList {
    ends: Option<(NonNull<JobHeader>, NonNull<JobHeader>)>,
    len: usize,
}

// SAFETY: the list owns its jobs, and jobs are `Send`.
unsafe impl Send for JobList {}

impl JobList {
    #[inline]
    fn push(&mut self, job: Job) {
        let node = job.into_raw();
        let first = self.ends.map_or(node, |(first, last)| {
            // SAFETY: a node is alive while it is in the list.
            unsafe { last.as_ref() }.link().store(node.as_ptr(), Relaxed);
            first
        });
        self.ends = Some((first, node));
        self.len += 1;
    }

    fn pop(&mut self) -> Option<Job> {
        let (first, last) = self.ends.take()?;
        self.len -= 1;
        if self.len > 0 {
            // SAFETY: a node is alive while it is in the list.
            let next = unsafe { first.as_ref() }.link().load(Relaxed);
            self.ends = NonNull::new(next).map(|next| (next, last));
        }
        // SAFETY: the node came from `into_raw` and has just left the list.
        Some(unsafe { Job::from_raw(first) })
    }

    #[inline]
    fn pop_task(&mut self) -> Option<Task> {
        self.pop().map(|job| Task::new(traced(|| job.run())))
    }
}
