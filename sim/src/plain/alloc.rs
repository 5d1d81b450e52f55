//! Raw allocations that a run checks for leaks, double frees and use after free.
//!
//! A run keeps freed blocks until it ends. Any operation on an atomic, lock or cell inside a freed
//! block fails the run, and so does one that is not ordered before the free.

pub use std::alloc::{Layout, alloc, alloc_zeroed, dealloc};
use std::ptr::NonNull;

/// Moves `value` to the heap. Give it back with [`free`].
#[inline]
pub fn new<T>(value: T) -> NonNull<T> {
    Box::into_non_null(Box::new(value))
}

/// Drops the value behind `block` and frees it.
///
/// # Safety
///
/// `block` came from [`new`], and nothing uses it afterwards.
#[inline]
pub unsafe fn free<T: ?Sized>(block: NonNull<T>) {
    // SAFETY: `new` made the block from a box.
    drop(unsafe { Box::from_non_null(block) });
}

/// Tells the simulator that plain data in the block around `pointer` is about to be used.
#[inline(always)]
pub fn touch<T: ?Sized>(_pointer: *const T) {}
