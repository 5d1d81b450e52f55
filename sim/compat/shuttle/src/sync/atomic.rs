//! Atomics, as in [`std::sync::atomic`]. They are sequentially consistent, whatever the ordering.

pub use replait::sync::atomic::{Ordering, compiler_fence, fence};

use replait_compat::{__atomic_operations, __each_atomic, __forward};
use std::fmt;

mod inner {
    pub use crate::sync::wide::{AtomicI128, AtomicU128};
    pub use replait::sync::atomic::*;
}

macro_rules! atomic {
    ($name:ident $(<$t:ident>)?, $value:ty $(, $update:ident)*) => {
        #[doc = concat!("An atomic `", stringify!($value), "`.")]
        pub struct $name$(<$t>)?(inner::$name$(<$t>)?);

        impl$(<$t>)? $name$(<$t>)? {
            /// An atomic that holds `value`.
            pub const fn new(value: $value) -> Self {
                Self(inner::$name::new(value))
            }

            /// The value, which the exclusive borrow shows to be unshared.
            pub fn get_mut(&mut self) -> &mut $value {
                self.0.get_mut()
            }

            /// Unwraps the value.
            pub fn into_inner(self) -> $value {
                self.0.into_inner()
            }

            /// The value, with no switch of threads.
            ///
            /// # Safety
            ///
            /// It does not matter which other threads' steps come first.
            #[track_caller]
            pub unsafe fn raw_load(&self) -> $value {
                // SAFETY: the threads of a run take turns.
                unsafe { self.0.unsync_load() }
            }

            /// A test may keep data in a static, whose atomics must then agree with the rest of it.
            #[inline]
            fn after_write(&self) {
                self.0.keep_for_later_runs();
            }
        }

        __atomic_operations!($name$(<$t>)?, $value $(, $update)*);
    };
}

__each_atomic!(atomic);
__each_atomic!(atomic: AtomicU128 u128, AtomicI128 i128);

impl AtomicBool {
    __forward! { fetch_not(order: Ordering) -> bool; }
}

impl<T> AtomicPtr<T> {
    __forward! {
        fetch_ptr_add(count: usize, order: Ordering) -> *mut T;
        fetch_ptr_sub(count: usize, order: Ordering) -> *mut T;
        fetch_byte_add(count: usize, order: Ordering) -> *mut T;
        fetch_byte_sub(count: usize, order: Ordering) -> *mut T;
        fetch_and(bits: usize, order: Ordering) -> *mut T;
        fetch_or(bits: usize, order: Ordering) -> *mut T;
        fetch_xor(bits: usize, order: Ordering) -> *mut T;
    }
}

impl<T> fmt::Pointer for AtomicPtr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
