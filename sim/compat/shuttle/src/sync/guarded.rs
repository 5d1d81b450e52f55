//! Plain data that the search sees threads use, in steps that never block.

use replait::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks what is never held over a step.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The caller must take no step while it holds a guard.
#[derive(Debug)]
pub struct Guarded<T> {
    version: AtomicU64,
    value: Mutex<T>,
}

impl<T> Guarded<T> {
    pub const fn new(value: T) -> Self {
        Self { version: AtomicU64::new(0), value: Mutex::new(value) }
    }

    /// Takes a step that reads the value.
    #[track_caller]
    pub fn read(&self) -> MutexGuard<'_, T> {
        self.version.load(SeqCst);
        self.without_step()
    }

    /// Takes a step that may change the value.
    #[track_caller]
    pub fn write(&self) -> MutexGuard<'_, T> {
        self.version.fetch_add(1, SeqCst);
        self.without_step()
    }

    pub fn without_step(&self) -> MutexGuard<'_, T> {
        lock(&self.value)
    }

    pub fn get_mut(&mut self) -> &mut T {
        self.value.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}
