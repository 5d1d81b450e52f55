//! One running call of an object's callback.

use super::{Handle, Object};
use crate::Outcome;
use crate::environment::Length;
use crate::inside::{self, Inside};
use replait::sync::Arc;
use replait::trace;
use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::{fmt, ptr};

/// What a call has told the pool about itself.
pub(crate) struct Frame<'a> {
    object: &'a Arc<Object>,
    pub(crate) outcome: Option<Outcome>,
    association: Cell<Option<Inside>>,
    long: Cell<bool>,
}

impl<'a> Frame<'a> {
    pub(super) fn new(object: &'a Arc<Object>, outcome: Option<Outcome>) -> Self {
        let long = object.settings.length != Length::Short;
        if long {
            object.scheduler().lock().begin_long();
        }
        let association = Cell::new(Some(inside::enter::<Object>(object)));
        Self { object, outcome, association, long: Cell::new(long) }
    }

    /// Ends the call, and says whether it was still associated.
    pub(super) fn finish(self) -> bool {
        if self.long.get() {
            self.object.scheduler().lock().end_long();
        }
        self.association.into_inner().is_some()
    }
}

/// A callback's view of its own call.
///
/// It dereferences to the callback's [`Work`](crate::Work), [`Timer`](crate::Timer) or
/// [`Wait`](crate::Wait), so a callback can submit, set or arm itself without owning itself.
///
/// ```
/// use std::sync::atomic::{AtomicU32, Ordering};
///
/// let left = AtomicU32::new(3);
/// replait_pool::Pool::new().scope(|env| {
///     let work = env.work(|call| {
///         if left.fetch_sub(1, Ordering::Relaxed) > 1 {
///             call.submit().unwrap();
///         }
///     })?;
///     work.submit()?;
///     work.wait()
/// })?;
/// assert_eq!(left.into_inner(), 0);
/// # Ok::<(), replait_pool::Error>(())
/// ```
pub struct Call<'a, T> {
    object: ManuallyDrop<T>,
    frame: &'a Frame<'a>,
}

impl<'a, T> Call<'a, T> {
    pub(crate) fn new(frame: &'a Frame<'a>, wrap: fn(Handle) -> T) -> Self {
        // SAFETY: the copy is never dropped, and is only lent out while the original is borrowed.
        let handle = Handle(unsafe { ptr::read(frame.object) });
        Self { object: ManuallyDrop::new(wrap(handle)), frame }
    }

    /// Says that this call may block or take long, so that the pool does not count on its worker.
    ///
    /// Returns whether another worker is free or could be started.
    #[track_caller]
    pub fn may_run_long(&self) -> bool {
        let _row = trace::call(format_args!("may run long"));
        let mut state = self.frame.object.scheduler().lock();
        if !self.frame.long.replace(true) {
            state.begin_long();
        }
        state.secure_spare()
    }

    /// Stops this call from holding up waits on its object, so that it may wait on it itself. Its
    /// group still waits for it.
    #[track_caller]
    pub fn disassociate(&self) {
        let object = self.frame.object;
        let _row = trace::call(format_args!("disassociate from {}", object.label));
        if self.frame.association.take().is_some() {
            let mut calls = object.lock();
            calls.associated -= 1;
            object.settle(calls);
        }
    }
}

impl<T> Deref for Call<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.object
    }
}

impl<T: fmt::Debug> fmt::Debug for Call<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Call").field(&*self.object).finish()
    }
}
