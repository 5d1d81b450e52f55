//! Synchronisation, as in [`std::sync`].

pub mod atomic;
mod notify;

pub use notify::Notify;
pub use replait::sync::{Arc, Barrier, LockResult, TryLockResult};
pub use replait_compat::condvar::{Condvar, WaitTimeoutResult};
pub use replait_compat::locks::{Mutex, MutexGuard, RwLock, RwLockReadGuard, RwLockWriteGuard};

/// Channels, as in [`std::sync::mpsc`].
pub mod mpsc {
    pub use replait::sync::mpsc::{Receiver, Sender, channel};
}
