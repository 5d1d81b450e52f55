//! [`std::sync::atomic`]. In a run, a load may read any store that its ordering allows.
//!
//! A run keeps an atomic's stores to itself: it starts from the value that the atomic has outside
//! runs, and leaves that as it is. So `unsafe` code that relies on atomics is sound only on values
//! that no other run or real thread uses.
//!
//! ```
//! use replait::sync::atomic::{AtomicUsize, Ordering::Relaxed};
//!
//! let hits = AtomicUsize::new(0);
//! hits.fetch_add(1, Relaxed);
//! assert_eq!(hits.into_inner(), 1);
//! ```

mod steps;
mod types;

pub use std::sync::atomic::{Ordering, compiler_fence};
pub use types::*;

use crate::engine::Run;
use std::panic::Location;

macro_rules! old_constructors {
    ($($name:ident: $type:ident = $zero:expr;)*) => {$(
        #[doc = concat!("[`", stringify!($type), "::new`] of `", stringify!($zero), "`, by its old name.")]
        #[deprecated = "use `new` instead"]
        #[expect(clippy::declare_interior_mutable_const, reason = "std has it")]
        pub const $name: $type = $type::new($zero);
    )*};
}

old_constructors! {
    ATOMIC_BOOL_INIT: AtomicBool = false;
    ATOMIC_ISIZE_INIT: AtomicIsize = 0;
    ATOMIC_USIZE_INIT: AtomicUsize = 0;
}

/// [`std::sync::atomic::fence`].
///
/// # Panics
///
/// If `order` is `Relaxed`.
#[track_caller]
pub fn fence(order: Ordering) {
    assert!(order != Ordering::Relaxed, "there is no such thing as a relaxed fence");
    match Run::current() {
        Some(run) => run.fence(Location::caller(), order),
        None => std::sync::atomic::fence(order),
    }
}

/// [`hint::spin_loop`](crate::hint::spin_loop), by its old name.
#[deprecated = "use `hint::spin_loop` instead"]
#[track_caller]
pub fn spin_loop_hint() {
    crate::hint::spin_loop();
}
