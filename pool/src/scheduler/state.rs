//! What the scheduler's lock guards, and the changes made under it.

use super::Scheduler;
use super::backlog::{Backlog, Priority};
use super::bell::Wake;
use super::crew::{Crew, Limits};
use super::worker::{self, Worker};
use crate::queue::Item;
use crate::task::Task;
use crate::{Error, unpoisoned};
use replait::sync::atomic::{AtomicU8, Ordering::Relaxed};
use replait::sync::{Arc, MutexGuard};
use replait::thread;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};

/// How many pauses a thread makes when it finds the lock taken: about a microsecond.
const BACK_OFF: u32 = 32;

/// How far a pool has come towards its end. It only moves forward.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    Running,
    /// Accepts tasks, and stops once none is queued or running.
    Finishing,
    /// Refuses tasks, and runs those it has.
    Stopped,
    /// Refuses tasks, and has dropped those it had.
    Cancelled,
}

pub(crate) struct State {
    pub(crate) phase: Phase,
    pub(super) backlog: Backlog,
    pub(super) crew: Crew,
    /// How many objects were ever bound, which numbers them.
    bound: u64,
    /// What the hint holds.
    hinted: u8,
}

/// A summary of the state, for workers to read without the lock.
///
/// # Memory ordering
///
/// It is stored under the lock and guards no data, so it is `Relaxed`. A change that happens before
/// a load is seen by it, and that is all that priorities, order and stops promise.
#[derive(Default)]
pub(super) struct Hint(AtomicU8);

impl Hint {
    /// A high task is queued, or there are too many workers.
    const URGENT: u8 = 1;
    const NORMAL: u8 = 2;
    const ANY: u8 = 4;
    const STOPPED: u8 = 8;
    const SEVERAL_STOCKS: u8 = 16;

    #[inline]
    fn has(&self, bits: u8) -> bool {
        self.0.load(Relaxed) & bits != 0
    }

    /// A task may join a stock unless it would overtake the shared queue or slip past a stop.
    #[inline]
    pub(super) fn allows_stocking(&self) -> bool {
        !self.has(Self::NORMAL | Self::STOPPED)
    }

    /// Whether a worker should leave its stock and look at the backlog.
    #[inline]
    pub(super) fn calls_back(&self, has_had_its_turn: bool) -> bool {
        self.has(Self::URGENT | (u8::from(has_had_its_turn) * Self::SEVERAL_STOCKS))
    }

    pub(super) fn is_worth_a_look(&self) -> bool {
        self.has(Self::ANY | Self::STOPPED)
    }
}

impl State {
    pub(super) fn new(limits: Limits, stack_size: Option<usize>) -> Self {
        let crew = Crew::new(limits, stack_size);
        Self { phase: Phase::Running, backlog: Backlog::default(), crew, bound: 0, hinted: 0 }
    }

    pub(super) fn has_ended(&self) -> bool {
        self.phase >= Phase::Stopped && self.crew.threads == 0
    }

    /// Whether a task waits for a worker that failed to start. Unlocking tries again.
    pub(crate) fn lacks_worker(&self) -> bool {
        self.backlog.has_any() && self.crew.searching == 0 && self.crew.may_grow()
    }

    /// Whether one more task of `priority` would be accepted, and change nothing but its queue.
    #[inline]
    pub(super) fn is_attending(&self, priority: Priority) -> bool {
        self.backlog.has(priority)
            && self.phase < Phase::Stopped
            && (self.crew.searching > 0 || !self.crew.may_grow())
    }

    pub(crate) fn threads(&self) -> usize {
        self.crew.threads
    }

    pub(crate) fn limits(&self) -> Limits {
        self.crew.limits
    }

    pub(crate) fn stack_size(&mut self) -> &mut Option<usize> {
        &mut self.crew.stack_size
    }

    pub(crate) fn push(&mut self, priority: Priority, task: Task) {
        self.backlog.push(priority, task);
    }

    /// Queues a rationed task, which must call [`State::end_slow`] once it has run.
    pub(crate) fn push_slow(&mut self, priority: Priority, task: Task) {
        self.backlog.push_slow(priority, task);
        self.admit_slow();
    }

    pub(crate) fn end_slow(&mut self) {
        self.backlog.end_slow();
        self.admit_slow();
    }

    fn admit_slow(&mut self) {
        self.backlog.admit_slow(self.crew.limits.slow_ration());
    }

    pub(crate) fn begin_long(&mut self) {
        self.crew.long += 1;
    }

    pub(crate) fn end_long(&mut self) {
        self.crew.long -= 1;
    }

    /// Keeps one worker from retiring until [`State::unbind`], and returns a number for the object.
    pub(crate) fn bind(&mut self) -> u64 {
        self.crew.objects += 1;
        self.bound += 1;
        self.bound
    }

    pub(crate) fn unbind(&mut self) {
        let kept = !self.crew.may_shrink();
        self.crew.objects -= 1;
        if kept && self.crew.may_shrink() {
            self.crew.wake_all();
        }
    }

    #[inline]
    fn hint(&self) -> u8 {
        (u8::from(self.backlog.has(Priority::High) | self.crew.is_too_large()) * Hint::URGENT)
            | (u8::from(self.backlog.has(Priority::Normal)) * Hint::NORMAL)
            | (u8::from(self.backlog.has_any()) * Hint::ANY)
            | (u8::from(self.phase >= Phase::Stopped) * Hint::STOPPED)
            | (u8::from(self.backlog.stocks() > 1) * Hint::SEVERAL_STOCKS)
    }
}

/// The scheduler's lock. Releasing it finds a worker for any task that has none.
pub(crate) struct Locked<'a> {
    scheduler: &'a Scheduler,
    state: ManuallyDrop<MutexGuard<'a, State>>,
}

impl Scheduler {
    #[inline]
    pub(crate) fn lock(&self) -> Locked<'_> {
        Locked::new(self, self.lock_state())
    }

    /// The lock alone, for a change that cannot break the rule.
    #[inline]
    pub(super) fn lock_state(&self) -> MutexGuard<'_, State> {
        let first_try = (self.0.config.spins > 0).then(|| self.0.state.try_lock().ok());
        first_try.flatten().unwrap_or_else(|| self.lock_after_others())
    }

    /// Leaves the lock alone for a while first. Threads that take turns at it pay for a cache miss
    /// each time, and one that is left in peace pays once for a whole run of posts.
    #[cold]
    fn lock_after_others(&self) -> MutexGuard<'_, State> {
        for _ in 0..self.0.config.spins {
            // A plain delay, which is no step for the simulator.
            (0..BACK_OFF).for_each(|_| std::hint::spin_loop());
            if let Ok(state) = self.0.state.try_lock() {
                return state;
            }
        }
        unpoisoned(self.0.state.lock())
    }
}

impl<'a> Locked<'a> {
    #[inline]
    pub(super) fn new(scheduler: &'a Scheduler, state: MutexGuard<'a, State>) -> Self {
        Self { scheduler, state: ManuallyDrop::new(state) }
    }

    /// Queues `item`, in `worker`'s stock if it can, or drops it once the lock is released.
    #[inline(never)]
    pub(super) fn submit(
        self,
        worker: Option<&Arc<Worker>>,
        priority: Priority,
        item: impl Item,
    ) -> Result<(), Error> {
        // A local is dropped before the arguments.
        let mut state = self;
        state.admit()?;
        match worker {
            Some(worker) => state.backlog.push_from(worker, item),
            None => state.backlog.push(priority, item),
        }
        Ok(())
    }

    /// Checks that the pool accepts tasks, and adds a worker if none is likely to come to them.
    #[inline]
    pub(crate) fn admit(&mut self) -> Result<(), Error> {
        if self.phase >= Phase::Stopped {
            return Err(Error::Stopped);
        }
        if self.crew.is_tied_up() && self.crew.may_grow() { self.spawn() } else { Ok(()) }
    }

    /// Starts a worker, which begins by searching.
    #[cold]
    pub(super) fn spawn(&mut self) -> Result<(), Error> {
        let (scheduler, number) = (self.scheduler.clone(), self.crew.started + 1);
        let worker = Worker::new(&scheduler, number).map_err(Error::Spawn)?;
        let mut builder =
            thread::Builder::new().name(format!("{}-{number}", scheduler.0.config.name));
        if let Some(size) = self.crew.stack_size {
            builder = builder.stack_size(size);
        }
        let handle =
            builder.spawn(move || worker::run(&scheduler, &worker)).map_err(Error::Spawn)?;
        let State { crew, backlog, .. } = &mut **self;
        crew.handles.insert(number, handle);
        crew.started = number;
        crew.threads += 1;
        crew.searching += 1;
        crew.idle.reserve(crew.threads);
        backlog.reserve(crew.threads);
        Ok(())
    }

    /// Starts the workers that `limits` lacks, and adopts it if that works.
    pub(crate) fn set_limits(&mut self, limits: Limits) -> Result<(), Error> {
        while self.phase < Phase::Stopped && self.crew.threads < limits.min {
            self.spawn()?;
        }
        self.crew.limits = limits;
        self.admit_slow();
        self.crew.wake_all();
        Ok(())
    }

    /// Whether a worker is free for the next task, after starting one if need be.
    pub(crate) fn secure_spare(&mut self) -> bool {
        self.crew.busy() < self.crew.threads
            || (self.crew.threads < self.crew.limits.max && self.spawn().is_ok())
    }

    /// Moves on to `phase` or stays further, and completes a soft stop if the pool is quiet.
    pub(super) fn advance(&mut self, phase: Phase) {
        self.phase = self.phase.max(phase);
        if self.phase == Phase::Finishing && self.crew.busy() == 0 && !self.backlog.has_any() {
            self.phase = Phase::Stopped;
        }
        if self.phase >= Phase::Stopped {
            self.crew.wake_all();
        }
        if self.has_ended() {
            self.scheduler.0.ended.notify_all();
        }
    }

    /// Makes one more worker search. Returns it if it is asleep.
    fn recruit(&mut self) -> Option<Arc<Worker>> {
        let sleeper = match self.scheduler.0.config.wake {
            Wake::Pipe => self.crew.idle.pop_front(),
            // The latest to sleep has the warmest cache, and the others get the chance to retire.
            Wake::Condvar | Wake::Futex => self.crew.idle.pop_back(),
        };
        if sleeper.is_some() {
            self.crew.searching += 1;
        } else {
            // If this fails a busy worker will come to the task, and the next unlock tries again.
            _ = self.spawn();
        }
        sleeper
    }
}

impl Drop for Locked<'_> {
    #[inline]
    fn drop(&mut self) {
        let hint = self.hint();
        if hint != self.hinted {
            self.hinted = hint;
            self.scheduler.0.hint.0.store(hint, Relaxed);
        }
        let unattended = hint & Hint::ANY != 0 && self.crew.searching == 0;
        let can_help = !self.crew.idle.is_empty() || self.crew.may_grow();
        let sleeper = if unattended && can_help { self.recruit() } else { None };
        // SAFETY: this is the guard's only drop, and it is not used again.
        unsafe { ManuallyDrop::drop(&mut self.state) };
        // The worker needs the lock as soon as it wakes, so it is rung only now.
        if let Some(worker) = sleeper {
            worker.bell.ring();
        }
    }
}

impl Deref for Locked<'_> {
    type Target = State;

    #[inline]
    fn deref(&self) -> &State {
        &self.state
    }
}

impl DerefMut for Locked<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut State {
        &mut self.state
    }
}
