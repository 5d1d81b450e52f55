//! Atomics, as in [`std::sync::atomic`].
//!
//! They are replait's, except that making one counts as a plain write, as in loom. So a thread that
//! finds an atomic through a pointer which was published too weakly has a race.

pub use replait::hint::spin_loop as spin_loop_hint;
pub use replait::sync::atomic::Ordering;

use replait_compat::settings::is_strict;

/// [`std::sync::atomic::fence`]. As in loom, a `SeqCst` one synchronises with all earlier ones.
#[track_caller]
pub fn fence(order: Ordering) {
    if order == Ordering::SeqCst && !is_strict() {
        replait::adapters::synchronising_fence();
    } else {
        replait::sync::atomic::fence(order);
    }
}

macro_rules! atomic {
    ($name:ident $(<$t:ident>)?, $value:ty $(, $update:ident)*) => {
        #[doc = concat!("[`std::sync::atomic::", stringify!($name), "`], under weak memory.")]
        pub struct $name$(<$t>)?(replait::sync::atomic::$name$(<$t>)?);

        impl$(<$t>)? $name$(<$t>)? {
            /// An atomic that holds `value`.
            ///
            /// # Panics
            ///
            /// Outside a model, as in loom: before there is a structure whose drop could panic too.
            #[track_caller]
            pub fn new(value: $value) -> Self {
                replait_compat::thread::expect_run("an atomic");
                Self(replait::sync::atomic::$name::new(value).written_plainly())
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

            #[inline]
            fn after_write(&self) {}
        }

        replait_compat::__atomic_operations!($name$(<$t>)?, $value $(, $update)*);
    };
}

replait_compat::__each_atomic!(atomic);
