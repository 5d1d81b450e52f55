use super::{Held, Lock, WRITER, Way, owns_data, poisoned_if, reads_data, unpoisoned, writes_data};
use crate::engine::{Access, Action, Hold, Kind, Nameable, ObjectId, Run, Site, Until};
use std::cell::UnsafeCell;
use std::fmt;
use std::marker::PhantomData;
use std::panic::{Location, RefUnwindSafe, UnwindSafe};
use std::ptr::NonNull;
use std::sync::{LockResult, TryLockError, TryLockResult};

const LOCK: Action =
    Action::new("lock", "mutex", Access::Write).until(Until::Clear(WRITER)).hold(Hold::Takes);
const TRY_LOCK: Action = Action::new("try to lock", "mutex", Access::Write).hold(Hold::Takes);
const LOCKED: Way = Way {
    share: WRITER,
    acquires_readers: false,
    unlock: Action::new("unlock", "mutex", Access::Write).hold(Hold::Frees),
};

/// [`std::sync::Mutex`]. In a run, any waiting thread may get it next.
///
/// ```
/// let count = replait::sync::Mutex::new(0);
/// *count.lock().unwrap() += 1;
/// assert_eq!(count.into_inner().unwrap(), 1);
/// ```
pub struct Mutex<T: ?Sized> {
    raw: RawMutex,
    data: UnsafeCell<T>,
}

// SAFETY: one thread at a time gets at the data.
unsafe impl<T: ?Sized + Send> Sync for Mutex<T> {}

impl<T> Mutex<T> {
    /// An unlocked mutex around `data`.
    pub const fn new(data: T) -> Self {
        let raw = RawMutex { lock: Lock::new(), real: std::sync::Mutex::new(()) };
        Self { raw, data: UnsafeCell::new(data) }
    }
}

impl<T: ?Sized> Mutex<T> {
    /// Waits for the lock. The guard comes in an error if the mutex is poisoned.
    #[track_caller]
    pub fn lock(&self) -> LockResult<MutexGuard<'_, T>> {
        MutexGuard::checked(self.raw.lock(Location::caller()), self.data())
    }

    /// Takes the lock if it is free.
    #[track_caller]
    pub fn try_lock(&self) -> TryLockResult<MutexGuard<'_, T>> {
        let raw = self.raw.try_lock(Location::caller()).ok_or(TryLockError::WouldBlock)?;
        Ok(MutexGuard::checked(raw, self.data())?)
    }
}

owns_data!(Mutex, "mutex", try_lock);

/// Holds a [`Mutex`] until it is dropped.
#[must_use = "if unused the Mutex will immediately unlock"]
#[clippy::has_significant_drop]
pub struct MutexGuard<'a, T: ?Sized + 'a> {
    raw: RawGuard<'a>,
    data: NonNull<T>,
    borrow: PhantomData<&'a mut T>,
}

reads_data!(MutexGuard);
writes_data!(MutexGuard);

impl<'a, T: ?Sized> MutexGuard<'a, T> {
    #[inline(always)]
    fn checked(raw: RawGuard<'a>, data: NonNull<T>) -> LockResult<Self> {
        poisoned_if(raw.held.found_poison, Self { raw, data, borrow: PhantomData })
    }

    /// Passes the lock through `wait`, which must hand back a guard of the same mutex.
    #[inline(always)]
    pub(in crate::api::sync) fn through(
        self,
        wait: impl FnOnce(RawGuard<'a>) -> RawGuard<'a>,
    ) -> LockResult<Self> {
        Self::checked(wait(self.raw), self.data)
    }
}

struct RawMutex {
    lock: Lock,
    real: std::sync::Mutex<()>,
}

pub(in crate::api::sync) struct RawGuard<'a> {
    held: Held<'a>,
    real: Option<RealGuard<'a>>,
    mutex: &'a RawMutex,
}

type RealGuard<'a> = std::sync::MutexGuard<'a, ()>;

impl RawMutex {
    fn lock(&self, site: Site) -> RawGuard<'_> {
        match Run::current() {
            Some(run) => self.take(run, &LOCK, site).expect("the step waits for the lock"),
            None => self.held_really(crate::api::lock(&self.real)),
        }
    }

    fn try_lock(&self, site: Site) -> Option<RawGuard<'_>> {
        match Run::current() {
            Some(run) => self.take(run, &TRY_LOCK, site),
            None => unpoisoned(self.real.try_lock()).map(|real| self.held_really(real)),
        }
    }

    #[inline(always)]
    fn take(&self, run: Run, action: &'static Action, site: Site) -> Option<RawGuard<'_>> {
        let (mut held, _) = self.lock.take(run, action, &LOCKED, WRITER, site)?;
        let real = held.take_real(|| self.real.try_lock());
        Some(RawGuard { held, real, mutex: self })
    }

    fn held_really<'a>(&'a self, real: RealGuard<'a>) -> RawGuard<'a> {
        RawGuard { held: self.lock.held_really(&LOCKED), real: Some(real), mutex: self }
    }
}

impl<'a> RawGuard<'a> {
    /// Unlocks, does `wait`, and locks again, all at `site`.
    pub fn unlocked(mut self, site: Site, wait: impl FnOnce()) -> Self {
        let mutex = self.mutex;
        self.held.gate = self.held.gate.map(|(gate, _)| (gate, site));
        drop(self);
        wait();
        mutex.lock(site)
    }

    /// Outside a run, passes the real guard through `wait`.
    pub fn through_real(self, wait: impl FnOnce(RealGuard<'a>) -> RealGuard<'a>) -> Self {
        drop(self.held);
        self.mutex.held_really(wait(self.real.expect("outside a run the real lock is held")))
    }
}

impl<T: ?Sized> Nameable for Mutex<T> {
    fn id(&self, run: Run) -> Option<ObjectId> {
        run.identify(&self.raw.lock.object, Kind::Gate, 0)
    }
}
