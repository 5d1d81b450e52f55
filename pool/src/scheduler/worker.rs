//! A worker's life: run tasks, search, sleep, retire.

use super::backlog::Stock;
use super::bell::Bell;
use super::{Locked, Phase, Scheduler};
use crate::panic::keep_first;
use crate::task::Task;
use crate::{Panic, catch, resume, unpoisoned};
use crossbeam_utils::CachePadded;
use replait::sync::{Arc, Mutex, MutexGuard};
use replait::thread::{self, JoinHandle};
use replait::trace;
use std::cell::Cell;
use std::ops::ControlFlow::{self, Break, Continue};
use std::{io, mem, ptr};

/// After this many tasks from its own stock a worker takes a turn with the others' stocks, if there
/// are any, in case their owners are blocked.
const STREAK: u64 = 256;

replait::thread_local! {
    /// Set for as long as the thread is in [`run`].
    static CURRENT: Cell<*const Arc<Worker>> = const { Cell::new(ptr::null()) };
}

/// What other threads can reach of a worker.
pub(super) struct Worker {
    stock: CachePadded<Mutex<Stock>>,
    pub(super) bell: Bell,
    number: usize,
    /// The address of its scheduler.
    employer: usize,
}

impl Worker {
    pub(super) fn new(scheduler: &Scheduler, number: usize) -> io::Result<Arc<Self>> {
        let (bell, employer) = (Bell::new(scheduler.0.config.wake)?, address(scheduler));
        Ok(Arc::new(Self { stock: CachePadded::default(), bell, number, employer }))
    }

    #[inline]
    pub(super) fn stock(&self) -> MutexGuard<'_, Stock> {
        unpoisoned(self.stock.lock())
    }

    /// Calls `f` with the current thread's worker, if it is one of `scheduler`'s.
    #[inline]
    pub(super) fn with_current<R>(
        scheduler: &Scheduler,
        f: impl FnOnce(Option<&Arc<Self>>) -> R,
    ) -> R {
        // SAFETY: the pointer is null or borrowed by `run`, further up this thread's stack.
        let current = unsafe { CURRENT.try_with(Cell::get).unwrap_or_default().as_ref() };
        f(current.filter(|worker| worker.employer == address(scheduler)))
    }
}

#[inline]
fn address(scheduler: &Scheduler) -> usize {
    ptr::from_ref(&*scheduler.0).addr()
}

/// The body of a worker's thread. It ends with the first panic that no handler took.
pub(super) fn run(scheduler: &Scheduler, me: &Arc<Worker>) {
    let _folded = trace::internal();
    let mut shift = Shift { scheduler, me, verdict: Ok(()) };
    CURRENT.with(|current| current.set(me));
    let predecessor = catch(|| shift.work());
    CURRENT.with(|current| current.set(ptr::null()));
    resume(shift.verdict.and(resume(predecessor).map_or(Ok(()), JoinHandle::join)));
}

struct Shift<'a> {
    scheduler: &'a Scheduler,
    me: &'a Arc<Worker>,
    verdict: Result<(), Panic>,
}

impl<'a> Shift<'a> {
    /// Works until it is time to leave. Returns a retired worker that is this one's to join.
    fn work(&mut self) -> Option<JoinHandle<()>> {
        let mut state = self.scheduler.lock();
        loop {
            match self.search(state) {
                Continue(task) => self.run_streak(task),
                Break(state) => return self.leave(state),
            }
            state = self.scheduler.lock();
            state.crew.searching += 1;
        }
    }

    /// Runs `first`, and then tasks from the stock.
    fn run_streak(&mut self, first: Task) {
        self.run_task(first);
        for done in 1.. {
            if self.scheduler.0.hint.calls_back(done >= STREAK) {
                return;
            }
            let Some(task) = self.me.stock().queue.pop() else {
                // A producer is only just ahead. Going back at once would fight it for the lock
                // over every few tasks, so let a batch gather.
                if done > 1 && self.scheduler.0.config.spins > 0 {
                    thread::yield_now();
                }
                return;
            };
            self.run_task(task);
        }
    }

    #[inline]
    fn run_task(&mut self, task: Task) {
        if let Err(panic) = catch(|| task.run()) {
            self.report(panic);
        }
    }

    #[cold]
    fn report(&mut self, panic: Panic) {
        tracing::error!("callback panicked");
        let unhandled = match &self.scheduler.0.config.on_panic {
            Some(handler) => catch(|| handler(panic)),
            None => Err(panic),
        };
        keep_first(&mut self.verdict, unhandled);
    }

    /// Finds a task, sleeping as long as it takes, or breaks with the lock held to leave.
    fn search(&self, mut state: Locked<'a>) -> ControlFlow<Locked<'a>, Task> {
        let (mut spun, mut expired) = (self.scheduler.0.config.spins == 0, false);
        while !state.crew.is_too_large() {
            if let Some(task) = state.backlog.take(self.me) {
                state.crew.searching -= 1;
                return Continue(task);
            }
            state.advance(Phase::Running);
            if state.phase >= Phase::Stopped || (expired && state.crew.may_shrink()) {
                break;
            }
            if mem::replace(&mut spun, true) {
                (state, expired) = self.sleep(state);
            } else {
                drop(state);
                self.spin();
                state = self.scheduler.lock();
            }
        }
        Break(state)
    }

    /// Watches for a task for a moment. While a worker does, submitting needs no system call.
    fn spin(&self) {
        for _ in 0..self.scheduler.0.config.spins {
            thread::yield_now();
            if self.scheduler.0.hint.is_worth_a_look() {
                return;
            }
        }
    }

    /// Goes idle, and comes back searching. Also says whether it slept for the whole keep-alive time.
    fn sleep(&self, mut state: Locked<'a>) -> (Locked<'a>, bool) {
        let keep_alive = self.scheduler.0.config.keep_alive;
        let has_spare = state.backlog.trim(keep_alive) | self.me.stock().queue.trim(keep_alive);
        let timeout = (has_spare || state.crew.may_shrink()).then_some(keep_alive);
        state.crew.searching -= 1;
        state.crew.idle.push_back(Arc::clone(self.me));
        drop(state);
        let rung = self.me.bell.wait(timeout);
        let mut state = self.scheduler.lock();
        state.crew.wake_self(self.me);
        (state, !rung)
    }

    fn leave(&self, mut state: Locked<'a>) -> Option<JoinHandle<()>> {
        state.crew.searching -= 1;
        state.crew.threads -= 1;
        state.backlog.trim(self.scheduler.0.config.keep_alive);
        state.advance(Phase::Running);
        if state.phase < Phase::Stopped {
            return state.crew.retire(self.me.number);
        }
        drop(state);
        self.scheduler.clock().stop();
        None
    }
}
