//! Shared mutable memory whose accesses the simulator checks.

use crate::engine::{Kind, Nameable, Object, ObjectId, Run, Site};
use std::fmt;
use std::panic::Location;

/// [`std::cell::UnsafeCell`], with each access marked out by a closure.
///
/// A run fails with a race if neither of two accesses happens before the other and one is a write.
///
/// ```
/// let cell = replait::cell::UnsafeCell::new(1);
/// // SAFETY: no other thread has the cell.
/// cell.with_mut(|value| unsafe { *value += 1 });
/// assert_eq!(cell.into_inner(), 2);
/// ```
#[derive(Default)]
pub struct UnsafeCell<T: ?Sized> {
    object: Object,
    real: std::cell::UnsafeCell<T>,
}

impl<T> UnsafeCell<T> {
    /// Wraps `value`.
    pub const fn new(value: T) -> Self {
        Self { object: Object::new(), real: std::cell::UnsafeCell::new(value) }
    }

    /// Unwraps the value.
    pub fn into_inner(self) -> T {
        self.real.into_inner()
    }

    /// Puts `value` in and returns the old one, as one write.
    ///
    /// # Safety
    ///
    /// Nothing else uses the value meanwhile, and no reference to it is live.
    #[track_caller]
    pub unsafe fn replace(&self, value: T) -> T {
        // SAFETY: this is the caller's promise.
        self.with_mut(|place| unsafe { place.replace(value) })
    }
}

impl<T: ?Sized> UnsafeCell<T> {
    /// Reads the value through the pointer that `read` is given.
    #[track_caller]
    pub fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
        self.access(false, |value| read(value))
    }

    /// Writes the value through the pointer that `write` is given.
    #[track_caller]
    pub fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
        self.access(true, write)
    }

    /// The value, which the exclusive borrow shows to be unshared.
    pub fn get_mut(&mut self) -> &mut T {
        self.real.get_mut()
    }

    #[track_caller]
    #[inline(always)]
    fn access<R>(&self, writes: bool, body: impl FnOnce(*mut T) -> R) -> R {
        let site = Location::caller();
        let began = begin(&self.object, site, writes);
        let result = body(self.real.get());
        if let Some(began) = began {
            end(&self.object, site, writes, began);
        }
        result
    }
}

fn begin(cell: &Object, site: Site, writes: bool) -> Option<(Open, u32)> {
    let run = Run::current()?;
    let steps = run.open_cell(cell, site, writes);
    Some((Open(run), steps))
}

/// Closes an access, even if its closure unwinds.
struct Open(Run);

impl Drop for Open {
    fn drop(&mut self) {
        self.0.close_cell();
    }
}

/// An access lasts as long as its closure, which may have let other threads in.
fn end(cell: &Object, site: Site, writes: bool, (open, steps): (Open, u32)) {
    if open.0.steps() != steps {
        match open.0.orders_like_loom() {
            true => open.0.backdated_cell_access(cell, site, writes),
            false => open.0.cell_access(cell, site, writes),
        }
    }
}

impl<T> From<T> for UnsafeCell<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<T: ?Sized> fmt::Debug for UnsafeCell<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UnsafeCell").finish_non_exhaustive()
    }
}

impl<T: ?Sized> Nameable for UnsafeCell<T> {
    fn id(&self, run: Run) -> Option<ObjectId> {
        run.identify(&self.object, Kind::Cell, 0)
    }
}
