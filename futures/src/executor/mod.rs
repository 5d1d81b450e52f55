//! Where jobs run.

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
}

macro_rules! forward_executor {
    ($($pointer:ty),*) => {$(
        impl<E: Executor + ?Sized> Executor for $pointer {
            #[inline]
            fn submit(&self, job: Job) {
                (**self).submit(job);
            }
        }
    )*};
}

forward_executor!(&E, Box<E>, Arc<E>);
