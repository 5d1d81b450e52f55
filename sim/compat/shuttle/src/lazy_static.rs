//! What [`lazy_static!`](crate::lazy_static!) expands to.

#[doc(inline)]
pub use crate::__lazy_static as lazy_static;
#[doc(hidden)]
pub use replait_compat::__declare_lazy;
pub use replait_compat::lazy::Lazy;

/// A static that [`lazy_static!`](crate::lazy_static!) has declared.
pub trait LazyStatic {
    #[doc(hidden)]
    fn initialize(lazy: &Self);
}

/// Makes the static's value now, if this run has not yet.
pub fn initialize<T: LazyStatic>(lazy: &T) {
    T::initialize(lazy);
}

/// Declares statics that are made on first use in each run, and dropped at its end.
#[doc(hidden)]
#[macro_export]
macro_rules! __lazy_static {
    ($($(#[$attribute:meta])* $vis:vis static ref $name:ident: $type:ty = $init:expr;)*) => {$(
        $crate::lazy_static::__declare_lazy! {
            $crate::lazy_static::Lazy<$type>, $(#[$attribute])* $vis $name: $type = $init
        }

        impl $crate::lazy_static::LazyStatic for $name {
            fn initialize(lazy: &Self) {
                let _: &$type = lazy;
            }
        }
    )*};
}
