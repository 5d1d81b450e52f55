//! Keeps a lock sound when it outlives a run, as one in a static does.
//!
//! A gate keeps out only the threads of its own run, so whoever holds it holds the real lock too.
//! Two runs that each hold one real lock could wait for each other's, so a run that uses a lock
//! which another run used first waits for its turn, and keeps the turn until it ends.
//!
//! The first run takes no turn, or every run with a lock of its own would. So it can still deadlock
//! with another, if it holds that lock while it waits for the turn and the other wants the lock.

use super::{READERS, WRITER};
use crate::api::lock;
use crate::engine::Run;
use std::cell::OnceCell;
use std::sync::atomic::{AtomicU64, Ordering::*};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, Weak};
use std::time::Duration;

/// What a run that uses locks keeps until it ends.
#[derive(Default)]
struct Visit {
    alive: Arc<()>,
    turn: OnceCell<MutexGuard<'static, ()>>,
}

pub(super) struct Sharing {
    /// The first run to use the lock, which does not wait for a turn.
    first: OnceLock<(u64, Weak<()>)>,
    /// The shares in the real lock that runs hold. The real lock orders its changes, and the turn or
    /// the end of the first run orders the one read.
    held: AtomicU64,
}

impl Sharing {
    pub const fn new() -> Self {
        Self { first: OnceLock::new(), held: AtomicU64::new(0) }
    }

    #[inline]
    pub fn enter(&self, run: Run) {
        if self.first.get().is_none_or(|first| first.0 != run.serial()) {
            self.visit(run);
        }
    }

    fn visit(&self, run: Run) {
        static TURN: Mutex<()> = Mutex::new(());
        let visit = run.shared::<Visit>();
        let first = self.first.get_or_init(|| (run.serial(), Arc::downgrade(&visit.alive)));
        if first.0 != run.serial() {
            visit.turn.get_or_init(|| lock(&TURN));
            run.inherit_data();
        }
    }

    /// Takes `share` of the real lock, unless a run that has ended will never give it back.
    ///
    /// Going on without is then sound: that run's threads are never resumed, the turn keeps out
    /// other runs, and the lost share keeps out threads outside runs. If it is a reader's, a writer
    /// must keep their readers out by other means. The program must not have carried the guard, or
    /// a reference from it, out of that run.
    #[inline(always)]
    pub fn take<G>(&self, share: u64, try_lock: impl Fn() -> Option<G>) -> Option<G> {
        let guard = try_lock().or_else(|| self.wait(share, &try_lock))?;
        match share {
            WRITER => self.held.store(WRITER, Relaxed),
            _ => drop(self.held.fetch_add(share, Relaxed)),
        }
        Some(guard)
    }

    #[cold]
    fn wait<G>(&self, share: u64, try_lock: &dyn Fn() -> Option<G>) -> Option<G> {
        while !self.is_lost(if share == WRITER { WRITER | READERS } else { WRITER }) {
            std::thread::sleep(Duration::from_micros(20));
            if let Some(guard) = try_lock() {
                return Some(guard);
            }
        }
        None
    }

    #[inline]
    pub fn give_back(&self, share: u64) {
        match share {
            WRITER => self.held.store(0, Relaxed),
            _ => drop(self.held.fetch_sub(share, Relaxed)),
        }
    }

    fn is_lost(&self, shares: u64) -> bool {
        let first_has_ended = self.first.get().is_some_and(|first| first.1.strong_count() == 0);
        // Pairs with the drop of the first run's `Visit::alive`.
        std::sync::atomic::fence(Acquire);
        first_has_ended && self.held.load(Relaxed) & shares != 0
    }
}
