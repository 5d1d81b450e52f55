//! Room for a value that one thread leaves for another.

use replait::cell::UnsafeCell;
use std::mem::MaybeUninit;

/// A place whose users know whether it is full. It never drops its value.
///
/// Every method needs all earlier writes to the slot to happen before it, and `put` and `take`
/// need that of earlier reads too.
pub(crate) struct Slot<T>(UnsafeCell<MaybeUninit<T>>);

impl<T> Slot<T> {
    #[inline]
    pub const fn empty() -> Self {
        Self(UnsafeCell::new(MaybeUninit::uninit()))
    }

    #[inline]
    pub fn full(value: T) -> Self {
        let slot = Self::empty();
        // SAFETY: nobody else has seen the slot.
        unsafe { slot.put(value) };
        slot
    }

    /// Fills an empty slot.
    #[inline]
    pub unsafe fn put(&self, value: T) {
        // SAFETY: the caller has the slot to itself.
        self.0.with_mut(|place| unsafe { place.cast::<T>().write(value) });
    }

    /// Empties a full slot.
    #[inline]
    pub unsafe fn take(&self) -> T {
        // SAFETY: the slot is full, and the caller has it to itself.
        self.0.with_mut(|place| unsafe { place.cast::<T>().read() })
    }

    /// Borrows from a slot that stays full meanwhile.
    #[inline]
    pub unsafe fn peek(&self) -> &T {
        // SAFETY: the slot is full, and nobody writes to it.
        self.0.with(|place| unsafe { &*place.cast::<T>() })
    }

    /// Lends the value of a full slot, where it lies, to `change`.
    #[inline]
    pub unsafe fn update<R>(&self, change: impl FnOnce(*mut T) -> R) -> R {
        self.0.with_mut(|place| change(place.cast()))
    }
}
