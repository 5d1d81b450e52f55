//! A lock that no thread may read twice at once. shuttle refuses that even with no writer about.

use super::guarded::lock;
use replait::thread::{self, ThreadId};
use replait_compat::locks::{self as inner, RwLockWriteGuard, map, map_attempt};
use std::fmt;
use std::ops::Deref;
use std::sync::{LockResult, Mutex, TryLockError, TryLockResult};

/// [`std::sync::RwLock`].
#[derive(Default)]
pub struct RwLock<T: ?Sized> {
    readers: Mutex<Vec<ThreadId>>,
    inner: inner::RwLock<T>,
}

impl<T> RwLock<T> {
    /// An unlocked lock around `data`.
    pub const fn new(data: T) -> Self {
        Self { readers: Mutex::new(Vec::new()), inner: inner::RwLock::new(data) }
    }

    /// Unwraps the data.
    #[track_caller]
    pub fn into_inner(self) -> LockResult<T> {
        self.inner.into_inner()
    }
}

impl<T: ?Sized> RwLock<T> {
    /// Waits until no thread writes.
    ///
    /// # Panics
    ///
    /// If this thread reads already.
    #[track_caller]
    pub fn read(&self) -> LockResult<RwLockReadGuard<'_, T>> {
        let Some(reader) = self.new_reader() else {
            panic!("deadlock! this task tried to acquire a RwLock it already holds")
        };
        map(self.inner.read(), |inner| RwLockReadGuard { inner, _reader: reader })
    }

    /// Starts reading, unless a thread writes or this one reads already.
    #[track_caller]
    pub fn try_read(&self) -> TryLockResult<RwLockReadGuard<'_, T>> {
        let Some(reader) = self.new_reader() else {
            // A loop of these has to let other threads run.
            thread::yield_now();
            return Err(TryLockError::WouldBlock);
        };
        map_attempt(self.inner.try_read(), |inner| RwLockReadGuard { inner, _reader: reader })
    }

    /// Waits until no thread holds the lock.
    #[track_caller]
    pub fn write(&self) -> LockResult<RwLockWriteGuard<'_, T>> {
        self.inner.write()
    }

    /// Starts writing if no thread holds the lock.
    #[track_caller]
    pub fn try_write(&self) -> TryLockResult<RwLockWriteGuard<'_, T>> {
        self.inner.try_write()
    }

    /// The data, which the exclusive borrow shows to be unshared.
    #[track_caller]
    pub fn get_mut(&mut self) -> LockResult<&mut T> {
        self.inner.get_mut()
    }

    /// Whether a thread panicked while it could change the data.
    #[track_caller]
    pub fn is_poisoned(&self) -> bool {
        self.inner.is_poisoned()
    }

    /// Forgets that.
    #[track_caller]
    pub fn clear_poison(&self) {
        self.inner.clear_poison();
    }

    fn new_reader(&self) -> Option<Reader<'_>> {
        let (mut readers, thread) = (lock(&self.readers), thread::current().id());
        (!readers.contains(&thread)).then(|| {
            readers.push(thread);
            Reader { readers: &self.readers, thread }
        })
    }
}

impl<T> From<T> for RwLock<T> {
    fn from(data: T) -> Self {
        Self::new(data)
    }
}

impl<T: ?Sized + fmt::Debug> fmt::Debug for RwLock<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.fmt(f)
    }
}

/// A thread's place among those that read a lock, or wait to.
struct Reader<'a> {
    readers: &'a Mutex<Vec<ThreadId>>,
    thread: ThreadId,
}

impl Drop for Reader<'_> {
    fn drop(&mut self) {
        lock(self.readers).retain(|&thread| thread != self.thread);
    }
}

/// Holds a [`RwLock`] for reading until it is dropped.
pub struct RwLockReadGuard<'a, T: ?Sized> {
    inner: inner::RwLockReadGuard<'a, T>,
    _reader: Reader<'a>,
}

impl<T: ?Sized> Deref for RwLockReadGuard<'_, T> {
    type Target = T;

    #[track_caller]
    fn deref(&self) -> &T {
        &self.inner
    }
}

impl<T: ?Sized + fmt::Debug> fmt::Debug for RwLockReadGuard<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.fmt(f)
    }
}

impl<T: ?Sized + fmt::Display> fmt::Display for RwLockReadGuard<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.fmt(f)
    }
}
