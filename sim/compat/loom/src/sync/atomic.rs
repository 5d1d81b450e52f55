//! Atomics, as in [`std::sync::atomic`].
//!
//! They are replait's, except that making one counts as a plain write, as in loom. So a thread that
//! finds an atomic through a pointer which was published too weakly has a race.

pub use replait::hint::spin_loop as spin_loop_hint;
pub use replait::sync::atomic::Ordering;

use replait_compat::settings::is_strict;
use std::fmt;

/// [`std::sync::atomic::fence`]. As in loom, a `SeqCst` one synchronises with all earlier ones.
#[track_caller]
pub fn fence(order: Ordering) {
    replait::sync::atomic::fence(order);
    if order == Ordering::SeqCst && !is_strict() {
        replait::adapters::follow_earlier_fences();
    }
}

/// Methods that call replait's of the same name.
macro_rules! forward {
    ($($method:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[doc = concat!("As std's `", stringify!($method), "`.")]
        #[track_caller]
        #[inline]
        #[allow(deprecated)]
        pub fn $method(&self, $($argument: $type),*) -> $result {
            self.0.$method($($argument),*)
        }
    )*};
}

macro_rules! atomic {
    ($name:ident $(<$t:ident>)?, $value:ty $(, $update:ident)*) => {
        #[doc = concat!("[`std::sync::atomic::", stringify!($name), "`], under weak memory.")]
        pub struct $name$(<$t>)?(replait::sync::atomic::$name$(<$t>)?);

        impl$(<$t>)? $name$(<$t>)? {
            /// An atomic that holds `value`.
            #[track_caller]
            pub fn new(value: $value) -> Self {
                let mut atomic = replait::sync::atomic::$name::new(value);
                atomic.with_mut(|_| ());
                Self(atomic)
            }

            /// Lends out the value as plain data: a race with any use that is not ordered with it.
            #[track_caller]
            pub fn with_mut<R>(&mut self, f: impl FnOnce(&mut $value) -> R) -> R {
                self.0.with_mut(f)
            }

            /// Reads the value as plain data: a race with any store that is not ordered with it.
            ///
            /// # Safety
            ///
            /// No thread writes meanwhile. A model checks that.
            #[track_caller]
            pub unsafe fn unsync_load(&self) -> $value {
                // SAFETY: this is the caller's promise.
                unsafe { self.0.unsync_load() }
            }

            /// Unwraps the value, which is read as plain data.
            #[track_caller]
            pub fn into_inner(self) -> $value {
                // SAFETY: nobody else has the atomic.
                unsafe { self.unsync_load() }
            }

            forward! {
                load(order: Ordering) -> $value;
                store(value: $value, order: Ordering) -> ();
                swap(value: $value, order: Ordering) -> $value;
                compare_and_swap(current: $value, new: $value, order: Ordering) -> $value;
                compare_exchange(current: $value, new: $value, success: Ordering, failure: Ordering)
                    -> Result<$value, $value>;
                compare_exchange_weak(
                    current: $value, new: $value, success: Ordering, failure: Ordering
                ) -> Result<$value, $value>;
                fetch_update(set: Ordering, fetch: Ordering, f: impl FnMut($value) -> Option<$value>)
                    -> Result<$value, $value>;
                try_update(set: Ordering, fetch: Ordering, f: impl FnMut($value) -> Option<$value>)
                    -> Result<$value, $value>;
                update(set: Ordering, fetch: Ordering, f: impl FnMut($value) -> $value) -> $value;
                $($update(value: $value, order: Ordering) -> $value;)*
            }
        }

        impl$(<$t>)? Default for $name$(<$t>)? {
            #[track_caller]
            fn default() -> Self {
                Self::new(Default::default())
            }
        }

        impl$(<$t>)? From<$value> for $name$(<$t>)? {
            #[track_caller]
            fn from(value: $value) -> Self {
                Self::new(value)
            }
        }

        impl$(<$t>)? fmt::Debug for $name$(<$t>)? {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

macro_rules! integers {
    ($($name:ident: $value:ty),*) => {$(
        atomic!(
            $name, $value,
            fetch_add, fetch_sub, fetch_max, fetch_min, fetch_and, fetch_nand, fetch_or, fetch_xor
        );
    )*};
}

integers!(AtomicU8: u8, AtomicU16: u16, AtomicU32: u32, AtomicU64: u64, AtomicUsize: usize);
integers!(AtomicI8: i8, AtomicI16: i16, AtomicI32: i32, AtomicI64: i64, AtomicIsize: isize);
atomic!(AtomicBool, bool, fetch_and, fetch_nand, fetch_or, fetch_xor);
atomic!(AtomicPtr<T>, *mut T);
