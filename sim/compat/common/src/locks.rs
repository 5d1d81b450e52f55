//! replait's locks, with guards that are not `#[must_use]`. The peers' are not either, and their
//! users' tests deny warnings.

use replait::sync::{self, LockResult, PoisonError, TryLockError, TryLockResult};
use std::fmt;
use std::ops::{Deref, DerefMut};

/// Changes what `result` holds, poisoned or not.
pub fn map<T, U>(result: LockResult<T>, change: impl FnOnce(T) -> U) -> LockResult<U> {
    match result {
        Ok(value) => Ok(change(value)),
        Err(error) => Err(PoisonError::new(change(error.into_inner()))),
    }
}

/// [`map`], for a lock that may not have been free.
pub fn map_attempt<T, U>(
    result: TryLockResult<T>,
    change: impl FnOnce(T) -> U,
) -> TryLockResult<U> {
    let taken = match result {
        Ok(guard) => Ok(guard),
        Err(TryLockError::Poisoned(error)) => Err(error),
        Err(TryLockError::WouldBlock) => return Err(TryLockError::WouldBlock),
    };
    Ok(map(taken, change)?)
}

macro_rules! lock {
    ($lock:ident: $($take:ident, $try_take:ident -> $guard:ident $(: $deref_mut:ident)?);*) => {
        #[doc = concat!("[`std::sync::", stringify!($lock), "`].")]
        #[derive(Debug, Default)]
        pub struct $lock<T: ?Sized>(sync::$lock<T>);

        impl<T> $lock<T> {
            /// An unlocked lock around `data`.
            pub const fn new(data: T) -> Self {
                Self(sync::$lock::new(data))
            }

            /// Unwraps the data.
            #[track_caller]
            pub fn into_inner(self) -> LockResult<T> {
                self.0.into_inner()
            }
        }

        impl<T: ?Sized> $lock<T> {
            $(
                /// Waits for the lock.
                #[track_caller]
                pub fn $take(&self) -> LockResult<$guard<'_, T>> {
                    map(self.0.$take(), $guard)
                }

                /// Takes the lock if that needs no waiting.
                #[track_caller]
                pub fn $try_take(&self) -> TryLockResult<$guard<'_, T>> {
                    map_attempt(self.0.$try_take(), $guard)
                }
            )*

            /// The data, which the exclusive borrow shows to be unshared.
            #[track_caller]
            pub fn get_mut(&mut self) -> LockResult<&mut T> {
                self.0.get_mut()
            }

            /// Whether a thread panicked while it could change the data.
            #[track_caller]
            pub fn is_poisoned(&self) -> bool {
                self.0.is_poisoned()
            }

            /// Forgets that.
            #[track_caller]
            pub fn clear_poison(&self) {
                self.0.clear_poison();
            }
        }

        impl<T> From<T> for $lock<T> {
            fn from(data: T) -> Self {
                Self::new(data)
            }
        }

        $(
            #[doc = concat!("Holds a [`", stringify!($lock), "`] until it is dropped.")]
            pub struct $guard<'a, T: ?Sized>(pub(crate) sync::$guard<'a, T>);

            impl<T: ?Sized> Deref for $guard<'_, T> {
                type Target = T;

                #[track_caller]
                fn deref(&self) -> &T {
                    &self.0
                }
            }

            $(impl<T: ?Sized> $deref_mut for $guard<'_, T> {
                #[track_caller]
                fn deref_mut(&mut self) -> &mut T {
                    &mut self.0
                }
            })?

            impl<T: ?Sized + fmt::Debug> fmt::Debug for $guard<'_, T> {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    self.0.fmt(f)
                }
            }

            impl<T: ?Sized + fmt::Display> fmt::Display for $guard<'_, T> {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    self.0.fmt(f)
                }
            }
        )*
    };
}

lock!(Mutex: lock, try_lock -> MutexGuard: DerefMut);
lock!(RwLock: read, try_read -> RwLockReadGuard; write, try_write -> RwLockWriteGuard: DerefMut);
