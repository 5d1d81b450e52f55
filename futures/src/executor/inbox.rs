//! Lists of jobs, linked through their headers.
//!
//! Links are read and written `Relaxed`: they belong to whoever holds the job, and the head's
//! operations hand them over.

use crate::outcome::discard;
use crate::{Job, JobHeader};
use replait::sync::atomic::{AtomicPtr, Ordering};
use std::mem;
use std::ptr::{self, NonNull};

const EMPTY: *mut JobHeader = ptr::null_mut();
const SEALED: *mut JobHeader = ptr::without_provenance_mut(1);

/// A lock-free stack that any thread pushes to and that is taken whole. An empty one can be sealed.
pub(crate) struct Inbox(AtomicPtr<JobHeader>);

impl Inbox {
    pub const fn open() -> Self {
        Self(AtomicPtr::new(EMPTY))
    }

    pub const fn sealed() -> Self {
        Self(AtomicPtr::new(SEALED))
    }

    pub fn is_sealed(&self) -> bool {
        // Pairs with `seal`.
        self.0.load(Ordering::Acquire) == SEALED
    }

    pub fn push_unless_sealed(&self, job: Job) -> Result<(), Job> {
        let job = job.into_raw();
        // The release pairs with `take` and `seal`, and the acquire with `seal`.
        let pushed = self.0.try_update(Ordering::Release, Ordering::Acquire, |head| {
            // SAFETY: the job is ours until the exchange succeeds.
            (head != SEALED).then(|| unsafe { link(job, head) })
        });
        // SAFETY: the job was not pushed.
        pushed.map(drop).map_err(|_| unsafe { Job::from_raw(job) })
    }

    /// Pushes `job`, and returns whether that broke the seal.
    #[inline]
    pub fn push_and_unseal(&self, job: Job) -> bool {
        let job = job.into_raw();
        // The release pairs with `take`, and the acquire with `seal_if_empty`.
        let pushed = self.0.try_update(Ordering::AcqRel, Ordering::Relaxed, |head| {
            // SAFETY: the job is ours until the exchange succeeds.
            Some(unsafe { link(job, if head == SEALED { EMPTY } else { head }) })
        });
        pushed == Ok(SEALED)
    }

    /// Takes the jobs of an inbox that is not sealed, oldest first.
    pub fn take(&self) -> JobList {
        // Pairs with the pushes.
        JobList::starting_at(self.0.swap(EMPTY, Ordering::Acquire)).reversed()
    }

    /// Seals the inbox and takes its jobs, newest first.
    pub fn seal(&self) -> JobList {
        // Pairs with `push_unless_sealed` both ways, and with `is_sealed`.
        JobList::starting_at(self.0.swap(SEALED, Ordering::AcqRel))
    }

    pub fn seal_if_empty(&self) -> bool {
        // Pairs with `push_and_unseal`.
        self.0.compare_exchange(EMPTY, SEALED, Ordering::Release, Ordering::Relaxed).is_ok()
    }
}

impl Default for Inbox {
    fn default() -> Self {
        Self::open()
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        drop(JobList::starting_at(*self.0.get_mut()));
    }
}

/// Puts `job`, which the caller holds, in front of `next`.
#[inline]
unsafe fn link(job: NonNull<JobHeader>, next: *mut JobHeader) -> *mut JobHeader {
    // SAFETY: a job's header is alive while it is held.
    unsafe { job.as_ref() }.link().store(next, Ordering::Relaxed);
    job.as_ptr()
}

/// Jobs that one thread owns. Dropping the list cancels them in order.
#[derive(Default)]
pub(crate) struct JobList(Option<NonNull<JobHeader>>);

// SAFETY: jobs are `Send`.
unsafe impl Send for JobList {}

impl JobList {
    fn starting_at(head: *mut JobHeader) -> Self {
        Self(NonNull::new(head).filter(|_| head != SEALED))
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Job> {
        let first = self.0?;
        // SAFETY: the list holds the job, and gives it up here.
        unsafe {
            self.0 = NonNull::new(first.as_ref().link().load(Ordering::Relaxed));
            Some(Job::from_raw(first))
        }
    }

    /// Moves the jobs of `other` to the front, one by one, which reverses them.
    fn push_each(&mut self, mut other: Self) {
        while let Some(job) = other.pop() {
            let next = self.0.map_or(EMPTY, NonNull::as_ptr);
            // SAFETY: we hold the job.
            self.0 = NonNull::new(unsafe { link(job.into_raw(), next) });
        }
    }

    pub fn reversed(self) -> Self {
        let mut reversed = Self::default();
        reversed.push_each(self);
        reversed
    }

    /// Puts `front` before these jobs, in time that does not depend on their number.
    pub fn prepend(&mut self, mut front: Self) {
        if self.is_empty() {
            mem::swap(self, &mut front);
        } else {
            self.push_each(front.reversed());
        }
    }
}

impl Drop for JobList {
    #[inline]
    fn drop(&mut self) {
        #[cold]
        fn cancel(jobs: &mut JobList) {
            while let Some(job) = jobs.pop() {
                discard(job);
            }
        }

        if !self.is_empty() {
            cancel(self);
        }
    }
}
