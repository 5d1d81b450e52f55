use super::{Held, Lock, POISONED, READER, READERS, WRITER, Way};
use super::{owns_data, poisoned_if, reads_data, unpoisoned, writes_data};
use crate::engine::{
    Access, Action, Hold, Kind, NEVER, Nameable, ObjectId, Run, Side, Site, Until,
};
use std::cell::UnsafeCell;
use std::fmt;
use std::marker::PhantomData;
use std::panic::{Location, RefUnwindSafe, UnwindSafe};
use std::ptr::NonNull;
use std::sync::{LockResult, PoisonError, TryLockError, TryLockResult};

static READING: Way = Way {
    share: READER,
    acquires_readers: false,
    // Not a `Leave`: a writer's first step does not wait for it.
    unlock: Action::new("unlock reading", "rwlock", Access::Commute).hold(Hold::Frees),
};
static WRITING: Way = Way {
    share: WRITER,
    acquires_readers: true,
    unlock: Action::new("unlock", "rwlock", Access::Write).hold(Hold::Frees),
};

/// [`std::sync::RwLock`].
///
/// In a run, as on Linux, a waiting writer keeps new readers out. So a thread that reads twice at
/// once deadlocks if a writer comes in between.
///
/// ```
/// let table = replait::sync::RwLock::new(vec![1]);
/// table.write().unwrap().push(2);
/// assert_eq!(*table.read().unwrap(), [1, 2]);
/// ```
pub struct RwLock<T: ?Sized> {
    raw: RawRwLock,
    data: UnsafeCell<T>,
}

// SAFETY: readers share the data, and a writer has it alone.
unsafe impl<T: ?Sized + Send + Sync> Sync for RwLock<T> {}

impl<T> RwLock<T> {
    /// An unlocked lock around `data`.
    pub const fn new(data: T) -> Self {
        let raw = RawRwLock { lock: Lock::new(), real: std::sync::RwLock::new(()) };
        Self { raw, data: UnsafeCell::new(data) }
    }
}

impl<T: ?Sized> RwLock<T> {
    /// Waits until no thread writes. The guard comes in an error if the lock is poisoned.
    #[track_caller]
    pub fn read(&self) -> LockResult<RwLockReadGuard<'_, T>> {
        self.reader(self.raw.read(Location::caller()))
    }

    /// Starts reading if no thread writes or waits to.
    #[track_caller]
    pub fn try_read(&self) -> TryLockResult<RwLockReadGuard<'_, T>> {
        Ok(self.reader(self.raw.try_read(Location::caller()).ok_or(TryLockError::WouldBlock)?)?)
    }

    /// Waits until no thread holds the lock. The guard comes in an error if it is poisoned.
    #[track_caller]
    pub fn write(&self) -> LockResult<RwLockWriteGuard<'_, T>> {
        self.writer(self.raw.write(Location::caller()))
    }

    /// Starts writing if no thread holds the lock.
    #[track_caller]
    pub fn try_write(&self) -> TryLockResult<RwLockWriteGuard<'_, T>> {
        Ok(self.writer(self.raw.try_write(Location::caller()).ok_or(TryLockError::WouldBlock)?)?)
    }

    fn reader<'a>(&'a self, raw: Reader<'a>) -> LockResult<RwLockReadGuard<'a, T>> {
        let is_poisoned = raw.held.found_poison;
        poisoned_if(
            is_poisoned,
            RwLockReadGuard { _raw: raw, data: self.data(), borrow: PhantomData },
        )
    }

    fn writer<'a>(&'a self, raw: Writer<'a>) -> LockResult<RwLockWriteGuard<'a, T>> {
        let is_poisoned = raw.held.found_poison;
        poisoned_if(is_poisoned, RwLockWriteGuard { raw, data: self.data(), borrow: PhantomData })
    }
}

owns_data!(RwLock, "rwlock", try_read);

/// Holds a [`RwLock`] for reading until it is dropped.
#[must_use = "if unused the RwLock will immediately unlock"]
#[clippy::has_significant_drop]
pub struct RwLockReadGuard<'a, T: ?Sized + 'a> {
    _raw: Reader<'a>,
    data: NonNull<T>,
    borrow: PhantomData<&'a T>,
}

/// Holds a [`RwLock`] for writing until it is dropped.
#[must_use = "if unused the RwLock will immediately unlock"]
#[clippy::has_significant_drop]
pub struct RwLockWriteGuard<'a, T: ?Sized + 'a> {
    raw: Writer<'a>,
    data: NonNull<T>,
    borrow: PhantomData<&'a mut T>,
}

reads_data!(RwLockReadGuard);
reads_data!(RwLockWriteGuard);
writes_data!(RwLockWriteGuard);

impl<'a, T: ?Sized> RwLockWriteGuard<'a, T> {
    /// Goes on as a reader, with no writer in between.
    #[track_caller]
    pub fn downgrade(guard: Self) -> RwLockReadGuard<'a, T> {
        let raw = downgrade(guard.raw, Location::caller());
        RwLockReadGuard { _raw: raw, data: guard.data, borrow: PhantomData }
    }
}

struct RawRwLock {
    lock: Lock,
    real: std::sync::RwLock<()>,
}

struct Raw<'a, G> {
    held: Held<'a>,
    real: Option<G>,
}

type Reader<'a> = Raw<'a, std::sync::RwLockReadGuard<'a, ()>>;
type Writer<'a> = Raw<'a, std::sync::RwLockWriteGuard<'a, ()>>;

impl RawRwLock {
    fn read(&self, site: Site) -> Reader<'_> {
        static READ: Action = Action::new("read-lock", "rwlock", Access::Commute)
            .until(Until::Clear(WRITER))
            .hold(Hold::Takes);
        match Run::current() {
            Some(run) => self.take_read(run, &READ, site).expect("the step waits for the lock"),
            None => {
                self.held_really(&READING, self.real.read().unwrap_or_else(PoisonError::into_inner))
            }
        }
    }

    fn try_read(&self, site: Site) -> Option<Reader<'_>> {
        static TRY: Action =
            Action::new("try to read-lock", "rwlock", Access::Commute).hold(Hold::Takes);
        match Run::current() {
            Some(run) => self.take_read(run, &TRY, site),
            None => unpoisoned(self.real.try_read()).map(|real| self.held_really(&READING, real)),
        }
    }

    fn take_read(&self, run: Run, action: &'static Action, site: Site) -> Option<Reader<'_>> {
        let (mut held, _) = self.lock.take(run, action, &READING, WRITER, site)?;
        Some(Raw { real: held.take_real(|| self.real.try_read()), held })
    }

    /// Claims the lock against newcomers, and then waits for the readers that are in.
    fn write(&self, site: Site) -> Writer<'_> {
        static WRITE: Action = Action::new("write-lock", "rwlock", Access::Write)
            .until(Until::Clear(WRITER))
            .hold(Hold::Takes);
        static DRAIN: Action = Action::new("wait for the readers of", "rwlock", Access::Write)
            .until(Until::Clear(READERS));
        let Some(run) = Run::current() else {
            return self
                .held_really(&WRITING, self.real.write().unwrap_or_else(PoisonError::into_inner));
        };
        let taken = self.lock.take(run, &WRITE, &WRITING, WRITER, site);
        let (mut held, word) = taken.expect("the step waits for the lock");
        if word & READERS != 0 {
            held.found_poison = run.step(self.lock.gate(run), &DRAIN, site, NEVER, |gate| {
                gate.acquire(Side::Second);
                gate.word() & POISONED != 0
            });
        }
        Raw { real: held.take_real(|| self.real.try_write()), held }
    }

    fn try_write(&self, site: Site) -> Option<Writer<'_>> {
        static TRY: Action =
            Action::new("try to write-lock", "rwlock", Access::Write).hold(Hold::Takes);
        let Some(run) = Run::current() else {
            return unpoisoned(self.real.try_write()).map(|real| self.held_really(&WRITING, real));
        };
        let (mut held, _) = self.lock.take(run, &TRY, &WRITING, WRITER | READERS, site)?;
        Some(Raw { real: held.take_real(|| self.real.try_write()), held })
    }

    fn held_really<G>(&self, way: &'static Way, real: G) -> Raw<'_, G> {
        Raw { held: self.lock.held_really(way), real: Some(real) }
    }
}

fn downgrade<'a>(Raw { mut held, real }: Writer<'a>, site: Site) -> Reader<'a> {
    static DOWNGRADE: Action = Action::new("downgrade", "rwlock", Access::Write);
    if let Some(((gate, _), run)) = held.gate.zip(Run::current()) {
        run.shielded(|| {
            run.step(gate, &DOWNGRADE, site, NEVER, |gate| {
                gate.set(gate.word() - WRITER + READER);
                gate.release(Side::First);
            });
        });
    }
    if held.is_counted {
        held.lock.sharing.give_back(WRITER);
        held.lock.sharing.take(READER, || Some(()));
    }
    (held.way, held.may_poison) = (&READING, false);
    Raw { held, real: real.map(std::sync::RwLockWriteGuard::downgrade) }
}

impl<T: ?Sized> Nameable for RwLock<T> {
    fn id(&self, run: Run) -> Option<ObjectId> {
        run.identify(&self.raw.lock.object, Kind::Gate, 0)
    }
}
