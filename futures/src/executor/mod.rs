//! Where jobs run.

mod inbox;
mod manual;
pub(crate) mod nested;
mod strand;

pub(crate) use inbox::{Inbox, JobList};
pub use manual::{Manual, ManualHandle};
pub use strand::Strand;

use crate::Job;
use replait::sync::Arc;

/// Something that runs [`Job`]s.
///
/// Calls such as `then` keep their executor by value, so implement this for a cheap handle. It is
/// also implemented for references, boxes and `Arc`s.
pub trait Executor {
    /// Runs `job`, now or later, or drops it to refuse it. Either happens exactly once.
    ///
    /// Both may run code that submits more jobs, so do neither while holding a lock that `submit`
    /// takes. Whatever happened before this call must happen before the job is run or dropped.
    fn submit(&self, job: Job);

    /// Whether `submit` does nothing but run the job. Steps then skip it, and need no job.
    #[inline]
    fn is_inline(&self) -> bool {
        false
    }
}

macro_rules! forward_executor {
    ($($pointer:ty),*) => {$(
        impl<E: Executor + ?Sized> Executor for $pointer {
            #[inline]
            fn submit(&self, job: Job) {
                (**self).submit(job);
            }

            #[inline]
            fn is_inline(&self) -> bool {
                (**self).is_inline()
            }
        }
    )*};
}

forward_executor!(&E, Box<E>, Arc<E>);

/// Runs each job inside `submit`.
///
/// ```
/// assert!(replait_futures::run(replait_futures::Inline, || 7).is_ready());
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Inline;

impl Executor for Inline {
    #[inline]
    fn submit(&self, job: Job) {
        job.run();
    }

    #[inline]
    fn is_inline(&self) -> bool {
        true
    }
}

/// Refuses each job.
///
/// ```
/// use replait_futures::{Failure, Stopped, run};
///
/// assert_eq!(run(Stopped, || 7).get(), Err(Failure::Stopped));
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Stopped;

impl Executor for Stopped {
    #[inline]
    fn submit(&self, job: Job) {
        drop(job);
    }
}
