//! Keeps the stack flat when an executor runs or refuses jobs inside `submit`.
//!
//! Each such job would submit the next from inside the last. Past a small depth, a job instead
//! leaves what follows it to the call that submitted it, and a spawned future leaves its next poll
//! to the call that woke it. Only the thread itself can tell whether that call is still on its
//! stack, hence the crate's one thread-local. It owns nothing between calls.

use crate::state::{Next, drive};
use crate::{Executor, Job, JobHeader};
use std::cell::Cell;
use std::ptr::NonNull;
use std::task::Waker;

const MAX_DEPTH: usize = 8;

/// Stands in for the job in a call to [`wake`], which cannot tell whose waker it has.
pub(crate) const WAKING: NonNull<JobHeader> = NonNull::dangling();

/// The innermost call to [`submit`] or [`wake`] on a thread.
#[derive(Clone, Copy)]
struct Call {
    job: Option<NonNull<JobHeader>>,
    depth: usize,
    left: Next,
}

replait::thread_local! {
    static CALL: Cell<Call> = const { Cell::new(Call { job: None, depth: 0, left: None }) };
}

/// Puts back the call further out.
struct Outer(Call);

impl Drop for Outer {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: what a job left is ours. It is still here only if the call panicked.
        unsafe { drive(CALL.replace(self.0).left) }
    }
}

/// Submits `job`, and returns what it left to do, if anything.
#[inline]
#[must_use]
pub(crate) fn submit(executor: &impl Executor, job: Job) -> Next {
    enter(job.header(), || executor.submit(job))
}

/// As [`submit`], for a waker.
#[must_use]
pub(crate) fn wake(waker: Waker) -> Next {
    enter(WAKING, || waker.wake())
}

#[inline]
fn enter(job: NonNull<JobHeader>, work: impl FnOnce()) -> Next {
    let outer = Outer(CALL.get());
    let call = Call { job: Some(job), depth: outer.0.depth + 1, left: None };
    CALL.set(call);
    work();
    CALL.replace(call).left
}

/// Whether this thread is inside [`submit`] for `job`.
#[inline]
pub(crate) fn is_submitting(job: NonNull<JobHeader>) -> bool {
    CALL.get().job == Some(job)
}

/// Whether [`carry_on`] would leave the work to the call for `job`.
#[inline]
pub(crate) fn is_too_deep(job: NonNull<JobHeader>) -> bool {
    is_submitting(job) && CALL.get().depth >= MAX_DEPTH
}

/// Sees to `next`, which the caller owns, as the last act of `job`.
#[inline]
pub(crate) unsafe fn carry_on(job: NonNull<JobHeader>, next: Next) {
    if next.is_none() {
        return;
    }
    if is_too_deep(job) {
        CALL.set(Call { job: None, left: next, ..CALL.get() });
    } else {
        // SAFETY: passed on to the caller.
        unsafe { drive(next) }
    }
}
