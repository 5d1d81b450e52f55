//! Statics that are made on first use in each run, and dropped at its end.

use replait::sync::OnceLock;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// The value behind a `lazy_static!`.
pub struct Lazy<T> {
    init: fn() -> T,
    value: OnceLock<Watched<T>>,
}

/// A value whose destructor fails the run if it panics. replait overlooks that in a static, which
/// std would never drop, and the peers do not.
struct Watched<T>(Option<T>);

impl<T> Drop for Watched<T> {
    fn drop(&mut self) {
        if let Err(payload) = catch_unwind(AssertUnwindSafe(|| drop(self.0.take()))) {
            replait::adapters::fail_with(&*payload);
        }
    }
}

// SAFETY: `get` works only in a run, each run has a value of its own, and all threads of a run
// take turns on one OS thread.
unsafe impl<T> Sync for Lazy<T> {}

impl<T> Lazy<T> {
    /// A value that `init` makes.
    pub const fn new(init: fn() -> T) -> Self {
        Self { init, value: OnceLock::new() }
    }

    /// This run's value, which must not be kept beyond the run.
    ///
    /// # Panics
    ///
    /// Outside a run.
    #[track_caller]
    pub fn get(&'static self) -> &'static T {
        crate::thread::expect_run("a `lazy_static!`");
        let watched = self.value.get_or_init(|| Watched(Some((self.init)())));
        watched.0.as_ref().expect("it is taken only to be dropped")
    }
}

impl<T> fmt::Debug for Lazy<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lazy").finish_non_exhaustive()
    }
}

/// Declares `$name` as a static of a type of its own, which dereferences to a `$lazy<$type>`'s value.
#[doc(hidden)]
#[macro_export]
macro_rules! __declare_lazy {
    ($lazy:ty, $(#[$attribute:meta])* $vis:vis $name:ident: $type:ty = $init:expr) => {
        #[allow(missing_copy_implementations, non_camel_case_types, dead_code)]
        #[allow(clippy::upper_case_acronyms)]
        $(#[$attribute])*
        $vis struct $name {
            __private: (),
        }

        #[doc(hidden)]
        $vis static $name: $name = $name { __private: () };

        impl ::core::ops::Deref for $name {
            type Target = $type;

            #[track_caller]
            fn deref(&self) -> &$type {
                static __LAZY: $lazy = <$lazy>::new(|| $init);
                __LAZY.get()
            }
        }
    };
}
