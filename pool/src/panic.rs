//! Holding up a panic in user code until the pool's books are in order.

use std::any::Any;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

pub(crate) type Panic = Box<dyn Any + Send>;

#[inline]
pub(crate) fn catch<R>(code: impl FnOnce() -> R) -> Result<R, Panic> {
    catch_unwind(AssertUnwindSafe(code))
}

pub(crate) fn resume<R>(result: Result<R, Panic>) -> R {
    result.unwrap_or_else(|panic| resume_unwind(panic))
}

/// Records `next` unless `verdict` is a panic already. The panic hook has shown both.
pub(crate) fn keep_first(verdict: &mut Result<(), Panic>, next: Result<(), Panic>) {
    if verdict.is_ok() {
        *verdict = next;
    } else if let Err(panic) = next {
        dismiss(panic);
    }
}

/// Drops `panic` without unwinding, even if its own destructor panics.
pub(crate) fn dismiss(panic: Panic) {
    mem::forget(catch(|| drop(panic)));
}
