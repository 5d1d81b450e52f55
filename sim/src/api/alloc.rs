//! Raw allocations that a run checks for leaks, double frees and use after free.
//!
//! A run keeps freed blocks until it ends. Any operation on an atomic, lock or cell inside a freed
//! block fails the run, and so does one that is not ordered before the free.
//!
//! ```
//! let block = replait::alloc::new(7);
//! // SAFETY: the block came from `new`, and is not used again.
//! unsafe { replait::alloc::free(block) };
//! ```

use crate::engine::{Run, Site};
use std::mem::DropGuard;
use std::panic::Location;
use std::ptr::NonNull;

pub use std::alloc::Layout;

/// [`std::alloc::alloc`], tracked. Give the block back with [`dealloc`].
///
/// # Safety
///
/// As for std's.
#[track_caller]
pub unsafe fn alloc(layout: Layout) -> *mut u8 {
    // SAFETY: the caller keeps std's contract.
    track(unsafe { std::alloc::alloc(layout) }, layout)
}

/// [`std::alloc::alloc_zeroed`], tracked. Give the block back with [`dealloc`].
///
/// # Safety
///
/// As for std's.
#[track_caller]
pub unsafe fn alloc_zeroed(layout: Layout) -> *mut u8 {
    // SAFETY: the caller keeps std's contract.
    track(unsafe { std::alloc::alloc_zeroed(layout) }, layout)
}

/// [`std::alloc::dealloc`], checked.
///
/// # Safety
///
/// As for std's.
#[track_caller]
pub unsafe fn dealloc(block: *mut u8, layout: Layout) {
    // SAFETY: the caller keeps std's contract.
    unsafe { dealloc_at(block, layout, Location::caller()) }
}

unsafe fn dealloc_at(block: *mut u8, layout: Layout, site: Site) {
    if !Run::current().zip(NonNull::new(block)).is_some_and(|(run, block)| run.freed(block, site)) {
        // SAFETY: the caller keeps std's contract, and no run has taken the block over.
        unsafe { std::alloc::dealloc(block, layout) }
    }
}

/// Moves `value` to the heap. Give it back with [`free`].
#[track_caller]
pub fn new<T>(value: T) -> NonNull<T> {
    let block = Box::into_non_null(Box::new(value));
    if size_of::<T>() != 0 {
        track(block.as_ptr().cast(), Layout::new::<T>());
    }
    block
}

/// Drops the value behind `block` and frees it.
///
/// # Safety
///
/// `block` came from [`new`], and nothing uses it afterwards.
#[track_caller]
pub unsafe fn free<T: ?Sized>(block: NonNull<T>) {
    // A second free must fail the run before it drops the value again.
    touch(block.as_ptr());
    // SAFETY: the caller says that the value is live, and gives it up. `new` made the block from a
    // box, which has this layout.
    unsafe {
        let layout = Layout::for_value(block.as_ref());
        let site = Location::caller();
        // Frees the block even if the value's destructor panics, as a box does.
        let _block = (layout.size() != 0).then(|| {
            DropGuard::new(block, |block| dealloc_at(block.as_ptr().cast(), layout, site))
        });
        block.drop_in_place();
    }
}

/// Tells the simulator that plain data in the block around `pointer` is about to be used.
///
/// A pointer into no tracked block is ignored.
#[track_caller]
pub fn touch<T: ?Sized>(pointer: *const T) {
    touch_address(pointer.addr());
}

#[track_caller]
fn touch_address(address: usize) {
    if let Some(run) = Run::current() {
        run.touch(address, Location::caller());
    }
}

#[track_caller]
fn track(block: *mut u8, layout: Layout) -> *mut u8 {
    if let Some((run, block)) = Run::current().zip(NonNull::new(block)) {
        run.allocated(block, layout, Location::caller());
    }
    block
}
