//! What [`lazy_static!`](crate::lazy_static!) expands to.

pub use replait::thread::{AccessError, panicking, yield_now};
#[doc(hidden)]
pub use replait_compat::__declare_lazy;

use std::cell::Cell;

std::thread_local! {
    /// Whether the closure of the model on this OS thread has returned.
    static SHUT_DOWN: Cell<bool> = const { Cell::new(false) };
}

/// Runs a model's closure, which is as long as loom lets statics be used.
pub(crate) fn while_usable(body: impl FnOnce()) {
    SHUT_DOWN.set(false);
    body();
    SHUT_DOWN.set(true);
}

/// A static that is made on first use in each run.
#[derive(Debug)]
pub struct Lazy<T>(replait_compat::lazy::Lazy<T>);

impl<T> Lazy<T> {
    #[doc(hidden)]
    pub const fn new(init: fn() -> T) -> Self {
        Self(replait_compat::lazy::Lazy::new(init))
    }

    /// This run's value.
    ///
    /// # Panics
    ///
    /// Once the model's closure has returned.
    #[track_caller]
    pub fn get(&'static self) -> &'static T {
        assert!(!SHUT_DOWN.get(), "a `lazy_static!` was used after the model's closure returned");
        self.0.get()
    }
}

/// Declares statics that are made on first use in each run, and dropped at its end.
#[macro_export]
macro_rules! lazy_static {
    ($($(#[$attribute:meta])* $vis:vis static ref $name:ident: $type:ty = $init:expr;)*) => {$(
        $crate::lazy_static::__declare_lazy! {
            $crate::lazy_static::Lazy<$type>, $(#[$attribute])* $vis $name: $type = $init
        }
    )*};
}
