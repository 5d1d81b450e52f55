//! Hands tasks to workers, starts and retires the workers, and stops them.
//!
//! # Why no wake-up is lost
//!
//! One lock guards the backlog and the crew, and one rule holds whenever it is released:
//!
//! > If the backlog may hold a task, then some worker is searching, or none is idle and no more
//! > can be started.
//!
//! [`Locked`] restores the rule as it unlocks, by waking or starting one worker. A searcher that
//! finds a task stops searching, so its own unlock wakes the next if more are left. A searcher goes
//! idle or retires only in the critical section in which it found nothing.
//!
//! The one way to add a task without that lock is a worker's push onto its own stock, and only
//! while the stock is listed. A listed stock already counts as "may hold a task", and it is
//! unlisted under its own lock once it is empty, so the push cannot break the rule.

mod backlog;
mod bell;
mod crew;
mod state;
mod worker;

pub use backlog::Priority;
pub use bell::Wake;
pub(crate) use crew::Limits;
pub(crate) use state::{Locked, Phase};

use crate::clock::Clock;
use crate::queue::Item;
use crate::{Error, Panic, unpoisoned};
use crossbeam_utils::CachePadded;
use replait::sync::{Arc, Condvar, Mutex};
use replait::time::Duration;
use state::{Hint, State};
use std::mem;
use worker::Worker;

/// The settings that do not change while a pool runs.
pub(crate) struct Config {
    pub(crate) name: String,
    pub(crate) wake: Wake,
    pub(crate) keep_alive: Duration,
    pub(crate) spins: u32,
    pub(crate) on_panic: Option<Box<dyn Fn(Panic) + Send + Sync>>,
}

#[derive(Clone)]
pub(crate) struct Scheduler(Arc<Shared>);

struct Shared {
    state: CachePadded<Mutex<State>>,
    hint: CachePadded<Hint>,
    /// Signalled when the pool has stopped and has no worker left.
    ended: Condvar,
    clock: Clock,
    config: Config,
}

impl Scheduler {
    /// A scheduler with no workers yet.
    pub(crate) fn new(config: Config, limits: Limits, stack_size: Option<usize>) -> Self {
        Self(Arc::new(Shared {
            state: Mutex::new(State::new(limits, stack_size)).into(),
            hint: CachePadded::default(),
            ended: Condvar::new(),
            clock: Clock::new(format!("{}-timer", config.name)),
            config,
        }))
    }

    pub(crate) fn clock(&self) -> &Clock {
        &self.0.clock
    }

    /// Locks the scheduler if it has not stopped.
    #[inline]
    pub(crate) fn open(&self) -> Result<Locked<'_>, Error> {
        let state = self.lock();
        if state.phase < Phase::Stopped { Ok(state) } else { Err(Error::Stopped) }
    }

    /// Queues `item`, or drops it with no lock held.
    #[inline]
    pub(crate) fn submit(&self, priority: Priority, item: impl Item) -> Result<(), Error> {
        Worker::with_current(self, |worker| {
            let worker = worker.filter(|_| priority == Priority::Normal);
            if let Some(mut stock) = worker.map(|worker| worker.stock())
                && stock.listed
                && self.0.hint.allows_stocking()
            {
                item.push_onto(&mut stock.queue);
                return Ok(());
            }
            let mut state = self.lock_state();
            if state.is_attending(priority) {
                state.backlog.push(priority, item);
                return Ok(());
            }
            Locked::new(self, state).submit(worker, priority, item)
        })
    }

    pub(crate) fn is_current(&self) -> bool {
        Worker::with_current(self, |worker| worker.is_some())
    }

    /// Moves on to `phase`, unless the pool is further already.
    pub(crate) fn stop(&self, phase: Phase) {
        let mut state = self.lock();
        let _cancelled = (phase == Phase::Cancelled).then(|| state.backlog.take_all());
        state.advance(phase);
        let stopped = state.phase >= Phase::Stopped;
        drop(state);
        if stopped {
            self.clock().stop();
        }
    }

    /// Waits until a stop has ended every thread, and returns the first panic among them.
    pub(crate) fn join(&self) -> Result<(), Panic> {
        let state = unpoisoned(self.0.state.lock());
        let mut state = unpoisoned(self.0.ended.wait_while(state, |state| !state.has_ended()));
        let handles = mem::take(&mut state.crew.handles);
        drop(state);
        self.clock().join();
        handles.into_values().map(|handle| handle.join()).fold(Ok(()), Result::and)
    }
}
