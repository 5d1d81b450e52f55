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
use std::sync::{LockResult, TryLockError, TryLockResult};

static READING: Way = Way {
    share: READER,
    acquires_readers: false,
    // Not a `Leave`: a writer's first step does not wait for it.
    unlock: Action::new("unlock reading", "rwlock", Access::Commute).hold(Hold::Frees),
};
static READING_AHEAD_OF_WRITERS: Way = Way {
    share: READER,
    acquires_readers: false,
    unlock: Action::new("unlock reading", "rwlock", Access::Leave).hold(Hold::Frees),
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
        let [real, spare] = [const { std::sync::RwLock::new(()) }; 2];
        let raw = RawRwLock { lock: Lock::new(), real, spare };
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
    /// Threads outside runs hold this too. It lets a run's writer keep their readers out, even when
    /// an earlier run has lost a reader's share of `real`.
    spare: std::sync::RwLock<()>,
}

struct Raw<'a, G> {
    held: Held<'a>,
    /// Given back first, so that it is free whenever `real` is.
    spare: Option<G>,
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
            None => self
                .take_really(&READING, |real| unpoisoned(real.read().map_err(Into::into)))
                .expect("it waits for the lock"),
        }
    }

    fn try_read(&self, site: Site) -> Option<Reader<'_>> {
        static TRY: Action =
            Action::new("try to read-lock", "rwlock", Access::Commute).hold(Hold::Takes);
        match Run::current() {
            Some(run) => self.take_read(run, &TRY, site),
            None => self.take_really(&READING, |real| unpoisoned(real.try_read())),
        }
    }

    fn take_read(&self, run: Run, action: &'static Action, site: Site) -> Option<Reader<'_>> {
        let way = if run.writers_first() { &READING } else { &READING_AHEAD_OF_WRITERS };
        let (mut held, _) = self.lock.take(run, action, way, WRITER, site)?;
        Some(Raw { real: held.take_real(|| self.real.try_read()), spare: None, held })
    }

    /// Claims the lock against newcomers, and then waits for the readers that are in.
    fn write(&self, site: Site) -> Writer<'_> {
        static WRITE: Action = Action::new("write-lock", "rwlock", Access::Write)
            .until(Until::Clear(WRITER))
            .hold(Hold::Takes);
        static WRITE_LAST: Action = Action::new("write-lock", "rwlock", Access::Write)
            .until(Until::Clear(WRITER | READERS))
            .hold(Hold::Takes);
        static DRAIN: Action = Action::new("wait for the readers of", "rwlock", Access::Write)
            .until(Until::Clear(READERS));
        let Some(run) = Run::current() else {
            return self
                .take_really(&WRITING, |real| unpoisoned(real.write().map_err(Into::into)))
                .expect("it waits for the lock");
        };
        let write = if run.writers_first() { &WRITE } else { &WRITE_LAST };
        let taken = self.lock.take(run, write, &WRITING, WRITER, site);
        let (mut held, word) = taken.expect("the step waits for the lock");
        if word & READERS != 0 {
            held.found_poison = run.step(self.lock.gate(run), &DRAIN, site, NEVER, |gate| {
                gate.acquire(Side::Second);
                gate.word() & POISONED != 0
            });
        }
        self.writer(held)
    }

    fn try_write(&self, site: Site) -> Option<Writer<'_>> {
        static TRY: Action =
            Action::new("try to write-lock", "rwlock", Access::Write).hold(Hold::Takes);
        let Some(run) = Run::current() else {
            return self.take_really(&WRITING, |real| unpoisoned(real.try_write()));
        };
        let (held, _) = self.lock.take(run, &TRY, &WRITING, WRITER | READERS, site)?;
        Some(self.writer(held))
    }

    #[inline]
    fn writer<'a>(&'a self, mut held: Held<'a>) -> Writer<'a> {
        let real = held.take_real(|| self.real.try_write());
        let spare = if real.is_none() { self.take_spare() } else { None };
        Raw { held, real, spare }
    }

    /// `None` if it has a writer. This run has the turn, so that one is lost too, and keeps all out.
    #[cold]
    fn take_spare(&self) -> Option<std::sync::RwLockWriteGuard<'_, ()>> {
        loop {
            if let Some(spare) = unpoisoned(self.spare.try_write()) {
                return Some(spare);
            }
            drop(unpoisoned(self.spare.try_read())?);
            std::thread::yield_now();
        }
    }

    /// For a thread outside any run.
    fn take_really<'a, G>(
        &'a self,
        way: &'static Way,
        take: impl Fn(&'a std::sync::RwLock<()>) -> Option<G>,
    ) -> Option<Raw<'a, G>> {
        let (real, spare) = (take(&self.real)?, take(&self.spare)?);
        Some(Raw { held: self.lock.held_really(way), real: Some(real), spare: Some(spare) })
    }
}

fn downgrade<'a>(Raw { mut held, real, spare }: Writer<'a>, site: Site) -> Reader<'a> {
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
    let spare = spare.filter(|_| held.gate.is_none());
    let [spare, real] = [spare, real].map(|it| it.map(std::sync::RwLockWriteGuard::downgrade));
    Raw { held, real, spare }
}

impl<T: ?Sized> Nameable for RwLock<T> {
    fn id(&self, run: Run) -> Option<ObjectId> {
        run.identify(&self.raw.lock.object, Kind::Gate, 0)
    }
}
