//! Synchronisation, as in [`std::sync`]. `Arc` is std's own, and atomics are sequentially consistent.

pub mod atomic;
pub(crate) mod guarded;
pub mod mpsc;
mod rwlock;
mod wide;

pub use replait::sync::{Barrier, BarrierWaitResult, Once, OnceState};
pub use replait_compat::condvar::{Condvar, WaitTimeoutResult};
pub use replait_compat::locks::{Mutex, MutexGuard, RwLockWriteGuard};
pub use rwlock::{RwLock, RwLockReadGuard};
pub use std::sync::{Arc, LockResult, PoisonError, TryLockError, TryLockResult, Weak};
