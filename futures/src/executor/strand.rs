//! One job at a time, on another executor, with no lock.
//!
//! The inbox is sealed while the strand is idle. The push that breaks the seal submits the strand
//! itself as a job, so at most one turn is ever queued or running, and it owns `Inner::carried`.

use super::{Inbox, JobList, nested};
use crate::state::{Hook, Next, Resume};
use crate::{Executor, Fate, Job, JobHeader};
use replait::cell::UnsafeCell;
use replait::sync::Arc;
use replait::trace::{self, Label};
use std::fmt;
use std::mem::{self, offset_of};
use std::panic::{self, AssertUnwindSafe};
use std::ptr::NonNull;

/// Runs its jobs one at a time, in the order of submission, on the executor `X`. Each job sees the
/// writes of those before it, and no thread ever waits for its turn. Clones are the same strand.
///
/// A turn runs the jobs that have gathered, and then queues another turn if more have come. If `X`
/// refuses that, having stopped meanwhile, the jobs accepted so far still run. Any other turn that
/// `X` drops cancels its jobs. A job's panic unwinds into `X` and loses no other job.
///
/// ```
/// use replait_futures::{Manual, Strand, run};
///
/// let manual = Manual::new();
/// let strand = Strand::new(manual.handle());
/// let (first, second) = (run(strand.clone(), || 1), run(strand, || 2));
/// assert_eq!(manual.drain(), 1);
/// assert_eq!((first.get(), second.get()), (Ok(1), Ok(2)));
/// ```
pub struct Strand<X>(Arc<Inner<X>>);

#[repr(C)]
struct Inner<X> {
    /// Holds a reference while a turn is queued or running.
    job: JobHeader,
    /// Queues the next turn, and holds a reference until then.
    requeue: Hook,
    inbox: Inbox,
    carried: UnsafeCell<Carried>,
    executor: X,
    label: Label,
}

/// What a turn leaves to the next.
#[derive(Default)]
struct Carried {
    /// The rest of a batch that a panic cut short.
    jobs: JobList,
    /// Whether it was run, and so had one of the executor's threads.
    ran: bool,
}

// SAFETY: only the one turn uses `carried`.
unsafe impl<X: Sync> Sync for Inner<X> {}

impl<X: Executor + Send + Sync + 'static> Strand<X> {
    /// An idle strand over `executor`.
    pub fn new(executor: X) -> Self {
        Self(Arc::new(Inner {
            job: JobHeader::new(Inner::<X>::take_turn),
            requeue: Hook::new(Inner::<X>::requeue),
            inbox: Inbox::sealed(),
            carried: UnsafeCell::default(),
            executor,
            label: Label::new("strand"),
        }))
    }
}

impl<X: Executor + Send + Sync + 'static> Executor for Strand<X> {
    #[inline]
    #[track_caller]
    fn submit(&self, job: Job) {
        let _call = trace::call(format_args!("submit to {}", self.0.label));
        if self.0.inbox.push_and_unseal(job) {
            // SAFETY: we broke the seal, so there is no other turn.
            self.0.executor.submit(unsafe { Inner::turn(&self.0) });
        }
    }
}

impl<X: Executor + Send + Sync + 'static> Inner<X> {
    /// The next turn as a job. There must be no other.
    unsafe fn turn(this: &Arc<Self>) -> Job {
        // SAFETY: the header is the start of `Inner`, which the new reference keeps alive.
        unsafe { Job::from_raw(Self::into_raw(this.clone()).cast()) }
    }

    fn into_raw(this: Arc<Self>) -> NonNull<Self> {
        NonNull::new(Arc::into_raw(this).cast_mut()).expect("an Arc is not null")
    }

    unsafe fn take_turn(job: NonNull<JobHeader>, fate: Fate) {
        let _folded = trace::internal();
        // SAFETY: `turn` made the job of this reference.
        let this = unsafe { Arc::from_raw(job.cast::<Self>().as_ptr().cast_const()) };
        // SAFETY: this is the one turn.
        let last = this.carried.with_mut(|carried| unsafe { mem::take(&mut *carried) });
        // A turn refused on the spot is still on the thread that the last one was given.
        let run = fate == Fate::Run || last.ran && nested::is_submitting(job);
        let mut jobs = this.inbox.take();
        jobs.prepend(last.jobs);
        let result = panic::catch_unwind(AssertUnwindSafe(|| {
            while let Some(job) = jobs.pop() {
                let _unfolded = trace::callback(format_args!("job of {}", this.label));
                if run { job.run() } else { drop(job) }
            }
        }));
        if !jobs.is_empty() || !this.inbox.seal_if_empty() {
            let carried = Carried { jobs, ran: fate == Fate::Run };
            // SAFETY: we did not seal, so there is still no other turn. The hook gets our reference.
            unsafe {
                this.carried.with_mut(|place| *place = carried);
                let hook = Self::into_raw(this).byte_add(offset_of!(Self, requeue));
                nested::carry_on(job, Some(Resume::alone(hook.cast())));
            }
        }
        result.unwrap_or_else(|payload| panic::resume_unwind(payload));
    }

    unsafe fn requeue(resume: Resume, _: &mut JobList) -> Next {
        // SAFETY: the last turn ended by giving this hook its reference.
        unsafe {
            let this = resume.node::<Self>(offset_of!(Self, requeue));
            let this = Arc::from_raw(this.as_ptr().cast_const());
            nested::submit(&this.executor, Self::turn(&this))
        }
    }
}

impl<X> Clone for Strand<X> {
    fn clone(&self) -> Self {
        let _folded = trace::internal();
        Self(self.0.clone())
    }
}

impl<X> fmt::Debug for Strand<X> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Strand").finish_non_exhaustive()
    }
}
