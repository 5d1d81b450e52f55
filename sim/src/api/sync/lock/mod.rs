//! What `Mutex` and `RwLock` have in common: the gate's word, poisoning, and letting go.

mod mutex;
mod rwlock;
mod sharing;

pub(super) use mutex::RawGuard;
pub use mutex::{Mutex, MutexGuard};
pub use rwlock::{RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::engine::{Action, GateRef, NEVER, Object, Run, Side, Site};
use sharing::Sharing;
use std::panic::Location;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{LockResult, PoisonError, TryLockError, TryLockResult};
use std::thread::panicking;

/// One reader, of the many that the low half of the word counts.
const READER: u64 = 1;
const READERS: u64 = u32::MAX as u64;
const WRITER: u64 = 1 << 32;
const POISONED: u64 = 1 << 33;

/// A lock without its data and its real twin.
struct Lock {
    object: Object,
    sharing: Sharing,
    /// Poison outside runs. The real lock orders it. Its own poison is ignored, since runs leave some.
    poisoned: AtomicBool,
}

impl Lock {
    const fn new() -> Self {
        Self { object: Object::new(), sharing: Sharing::new(), poisoned: AtomicBool::new(false) }
    }

    #[inline(always)]
    fn gate(&self, run: Run) -> GateRef {
        self.sharing.enter(run);
        run.gate(&self.object, 0)
    }

    /// Whether it is poisoned, with no step: for a caller that has it to itself.
    fn peek_poison(&self) -> bool {
        match Run::current() {
            Some(run) => run.newest(&self.object).is_some_and(|word| word & POISONED != 0),
            None => self.poisoned.load(Relaxed),
        }
    }

    #[track_caller]
    fn is_poisoned(&self, look: &'static Action) -> bool {
        let Some(run) = Run::current() else { return self.poisoned.load(Relaxed) };
        run.step(self.gate(run), look, Location::caller(), NEVER, |it| it.word() & POISONED != 0)
    }

    #[track_caller]
    fn clear_poison(&self, clear: &'static Action) {
        let Some(run) = Run::current() else { return self.poisoned.store(false, Relaxed) };
        run.step(self.gate(run), clear, Location::caller(), NEVER, |gate| {
            if gate.word() & POISONED != 0 {
                gate.set(gate.word() & !POISONED);
            }
        });
    }

    /// Takes `share` of the gate, unless one of the bits in `busy` is set once `take` may go.
    #[inline(always)]
    fn take(
        &self,
        run: Run,
        take: &'static Action,
        way: &'static Way,
        busy: u64,
        site: Site,
    ) -> Option<(Held<'_>, u64)> {
        let gate = self.gate(run);
        let word = run.step(
            gate,
            take,
            site,
            NEVER,
            #[inline(always)]
            |gate| {
                let word = gate.word();
                if word & busy == 0 {
                    gate.set(word + way.share);
                    gate.acquire(Side::First);
                    if way.acquires_readers {
                        gate.acquire(Side::Second);
                    }
                }
                word
            },
        );
        let held = || self.held(way, Some((gate, site)), word & POISONED != 0);
        (word & busy == 0).then(|| (held(), word))
    }

    /// For a thread outside any run, which has just taken the real lock.
    fn held_really(&self, way: &'static Way) -> Held<'_> {
        self.held(way, None, self.poisoned.load(Relaxed))
    }

    #[inline]
    fn held(
        &self,
        way: &'static Way,
        gate: Option<(GateRef, Site)>,
        found_poison: bool,
    ) -> Held<'_> {
        let may_poison = way.share == WRITER && !panicking();
        Held { lock: self, way, gate, found_poison, may_poison, is_counted: false }
    }
}

/// A way to hold a lock. Writers release the gate's first clock, and readers its second.
struct Way {
    share: u64,
    acquires_readers: bool,
    unlock: Action,
}

/// A share in a lock, which is given back on drop. The real guard must be dropped just after it.
struct Held<'a> {
    lock: &'a Lock,
    way: &'static Way,
    /// In a run, the gate and where it was taken.
    gate: Option<(GateRef, Site)>,
    found_poison: bool,
    may_poison: bool,
    /// Whether [`Sharing`] has it down as holding the real lock.
    is_counted: bool,
}

impl Held<'_> {
    /// Has a thread that holds the gate take the real lock too. `None` if that is lost for good.
    #[inline(always)]
    fn take_real<G>(&mut self, try_lock: impl Fn() -> TryLockResult<G>) -> Option<G> {
        let real = self.lock.sharing.take(self.way.share, || unpoisoned(try_lock()));
        self.is_counted = real.is_some();
        real
    }

    /// The data may be about to change, so a loop that gets here is not a livelock.
    #[inline]
    fn note_change(&self) {
        if let Some(run) = self.gate.and(Run::current()) {
            run.progress();
        }
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        let poisons = self.may_poison && panicking();
        let share = self.way.share;
        if let Some(((gate, site), run)) = self.gate.zip(Run::current()) {
            let poison = if poisons && !run.has_failed() { POISONED } else { 0 };
            run.step(
                gate,
                &self.way.unlock,
                site,
                NEVER,
                #[inline(always)]
                |gate| {
                    gate.set((gate.word() - share) | poison);
                    gate.release(if share == WRITER { Side::First } else { Side::Second });
                },
            );
        } else if poisons {
            self.lock.poisoned.store(true, Relaxed);
        }
        if self.is_counted {
            self.lock.sharing.give_back(share);
        }
    }
}

fn unpoisoned<G>(attempt: TryLockResult<G>) -> Option<G> {
    match attempt {
        Ok(guard) => Some(guard),
        Err(TryLockError::Poisoned(error)) => Some(error.into_inner()),
        Err(TryLockError::WouldBlock) => None,
    }
}

#[inline(always)]
pub(super) fn poisoned_if<T>(is_poisoned: bool, value: T) -> LockResult<T> {
    if is_poisoned { Err(PoisonError::new(value)) } else { Ok(value) }
}

/// Implements `Deref`, `Debug` and `Display` for a guard whose `lock.data` it may read.
macro_rules! reads_data {
    ($guard:ident) => {
        impl<T: ?Sized> std::ops::Deref for $guard<'_, T> {
            type Target = T;

            #[inline(always)]
            fn deref(&self) -> &T {
                // SAFETY: the gate keeps out this run's writers, and the real lock all others.
                unsafe { self.data.as_ref() }
            }
        }

        impl<T: ?Sized + fmt::Debug> fmt::Debug for $guard<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                (**self).fmt(f)
            }
        }

        impl<T: ?Sized + fmt::Display> fmt::Display for $guard<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                (**self).fmt(f)
            }
        }

        // SAFETY: a shared guard gives out only `&T`.
        unsafe impl<T: ?Sized + Sync> Sync for $guard<'_, T> {}
    };
}

/// Implements `DerefMut` for a guard that is the only one.
macro_rules! writes_data {
    ($guard:ident) => {
        impl<T: ?Sized> std::ops::DerefMut for $guard<'_, T> {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut T {
                self.raw.held.note_change();
                // SAFETY: the gate keeps out this run's threads, and the real lock all others.
                unsafe { self.data.as_mut() }
            }
        }

        impl<T: ?Sized> UnwindSafe for $guard<'_, T> {}
        impl<T: ?Sized> RefUnwindSafe for $guard<'_, T> {}
    };
}

/// Implements what a lock does alike for both kinds, given its noun and its way to try for reading.
macro_rules! owns_data {
    ($lock:ident, $noun:literal, $try_read:ident) => {
        impl<T: ?Sized> $lock<T> {
            /// Whether a thread panicked while it could change the data. Each run starts without.
            #[track_caller]
            pub fn is_poisoned(&self) -> bool {
                static LOOK: Action = Action::new("check the poison of", $noun, Access::Read);
                self.raw.lock.is_poisoned(&LOOK)
            }

            /// Takes the poison away.
            #[track_caller]
            pub fn clear_poison(&self) {
                static CLEAR: Action = Action::new("clear the poison of", $noun, Access::Write);
                self.raw.lock.clear_poison(&CLEAR);
            }

            /// Unwraps the data, in an error if it is poisoned.
            pub fn into_inner(self) -> LockResult<T>
            where
                T: Sized,
            {
                poisoned_if(self.raw.lock.peek_poison(), self.data.into_inner())
            }

            /// The data, without locking, in an error if it is poisoned.
            pub fn get_mut(&mut self) -> LockResult<&mut T> {
                poisoned_if(self.raw.lock.peek_poison(), self.data.get_mut())
            }

            #[inline(always)]
            fn data(&self) -> NonNull<T> {
                // SAFETY: the pointer comes from a reference.
                unsafe { NonNull::new_unchecked(self.data.get()) }
            }
        }

        impl<T: Default> Default for $lock<T> {
            fn default() -> Self {
                Self::new(T::default())
            }
        }

        impl<T> From<T> for $lock<T> {
            fn from(data: T) -> Self {
                Self::new(data)
            }
        }

        impl<T: ?Sized + fmt::Debug> fmt::Debug for $lock<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut fields = f.debug_struct(stringify!($lock));
                match super::unpoisoned(self.$try_read()) {
                    Some(guard) => fields.field("data", &&*guard),
                    None => fields.field("data", &format_args!("<locked>")),
                };
                fields.field("poisoned", &self.is_poisoned()).finish_non_exhaustive()
            }
        }

        impl<T: ?Sized> UnwindSafe for $lock<T> {}
        impl<T: ?Sized> RefUnwindSafe for $lock<T> {}
    };
}

use {owns_data, reads_data, writes_data};
