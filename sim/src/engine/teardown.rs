//! Ends a failed run without an abort or a hang, and frees as much as it safely can.
//!
//! The threads go on under the default schedule, so destructors can lock and block as usual. After
//! a panic they get a while to end by themselves, as they would under std. Otherwise, and whenever
//! none can go on, they are made to unwind. A thread that is stuck in a destructor cannot unwind a
//! second time, and is abandoned with its stack.

use super::world::World;
use super::{Cause, Hold, Panic, Run, StepId, ThreadId, Until};
use std::io;

/// How often a thread may catch the unwinding and block again.
const INTERRUPTIONS: u32 = 64;
/// How many checks of the limits a teardown may take.
const ROUNDS: u32 = 256;
/// How many threads it may start.
const LATE_THREADS: usize = 1024;

#[derive(Default)]
pub(super) struct Teardown {
    pub cause: Option<Box<Cause>>,
    pub failed_at: Option<StepId>,
    rounds: u32,
    /// How many threads there had been by the failure.
    threads: usize,
    /// How many of those come after the one that was last made to unwind.
    unstuck: usize,
    pub has_given_up: bool,
    /// Whether the run passes even if the threads that are left never end.
    pub forgives_hangs: bool,
}

/// The payload with which a failed run's threads unwind.
struct Interruption;

impl Cause {
    /// Whether it says only that some threads did not end.
    pub(super) fn is_hang(&self) -> bool {
        matches!(self, Self::Deadlock(_) | Self::Livelock { .. } | Self::StepLimit)
    }
}

impl World {
    /// Fails the run, unless it has failed already.
    #[cold]
    pub(super) fn fail(&mut self, cause: Cause) {
        if !self.is_live() {
            return;
        }
        self.derail();
        let cause = match (self.panics.unclaimed().or_else(|| self.main_panic(&cause)), cause) {
            // The others are most likely waiting for the thread that died.
            (Some(panic), cause) if cause.is_hang() => {
                self.interrupt_all();
                Cause::Panic(panic)
            }
            (_, cause @ Cause::Panic(_)) => cause,
            (_, cause) => {
                self.interrupt_all();
                cause
            }
        };
        self.teardown.cause = Some(Box::new(cause));
        self.teardown.failed_at = Some(self.steps);
        self.teardown.threads = self.threads.len();
        self.progress.next_check = self.steps.saturating_add(1024);
        self.chooser = None;
        self.lease.revoke();
        self.recorder.on = false;
    }

    /// The panic that the main thread is in the middle of, when the run fails by `cause`.
    fn main_panic(&self, cause: &Cause) -> Option<Panic> {
        let is_running = self.current == ThreadId::MAIN && !matches!(cause, Cause::Deadlock(_));
        let main = &self.threads[ThreadId::MAIN.index()];
        let unwinds = if is_running { std::thread::panicking() } else { main.unwinding };
        self.panics.latest_of(ThreadId::MAIN).filter(|_| unwinds && !main.ended).cloned()
    }

    fn interrupt_all(&mut self) {
        self.threads.iter_mut().for_each(|thread| thread.interrupted = true);
    }

    /// Deals with threads that keep running after a failure.
    pub(super) fn hurry_teardown(&mut self) {
        let teardown = &mut self.teardown;
        teardown.rounds += 1;
        teardown.has_given_up = teardown.rounds > ROUNDS + teardown.threads as u32
            || self.threads.len() > teardown.threads + LATE_THREADS;
        self.interrupt_all();
    }

    /// Picks a blocked thread that will unwind when it is resumed. Children go before their parents,
    /// whose stacks they may borrow from.
    pub(super) fn unstick(&mut self) -> Option<ThreadId> {
        let Teardown { threads, unstuck, .. } = self.teardown;
        let (late, early) = (threads..self.threads.len(), threads - unstuck);
        // Going on from the latest pick keeps this linear.
        let mut order = late.rev().chain((0..early).rev()).chain((early..threads).rev());
        let index = order.find(|&index| {
            let thread = &self.threads[index];
            let is_gone = thread.ended || thread.abandoned;
            !is_gone
                && !thread.unwinding
                && thread.shields == 0
                && thread.interruptions < INTERRUPTIONS
        });
        let thread = ThreadId(index.filter(|_| !self.teardown.has_given_up)? as u32);
        if thread.index() < threads {
            self.teardown.unstuck = threads - 1 - thread.index();
        }
        self.threads[thread.index()].interrupted = true;
        self.runnable.insert(thread);
        Some(thread)
    }

    /// Gives up on the current thread, and returns who runs next.
    pub(super) fn abandon(&mut self) -> Option<ThreadId> {
        let current = self.current;
        self.threads[current.index()].abandoned = true;
        self.unregister(current);
        self.runnable.remove(current);
        self.pick()
    }

    /// Fails the run because `thread` cannot start, and returns who runs next.
    #[cold]
    pub(super) fn lack_stack(&mut self, thread: ThreadId, error: io::Error) -> Option<ThreadId> {
        let site = self.threads[thread.index()].spawned_at;
        let message = format!("no stack for this thread, one of {} alive: {error}", self.alive);
        let location = Some((site.file().to_owned(), site.line()));
        self.fail(Cause::Panic(Panic { thread, message, location, step: self.steps }));
        self.current = thread;
        self.abandon()
    }

    /// Whether the current thread unwinds in place of its step.
    #[cold]
    pub(super) fn accepts_interruption(&mut self) -> bool {
        let thread = &mut self.threads[self.current.index()];
        let action = thread.op.action;
        // Other threads' destructors may wait for what these give back.
        let gives_back = action.hold == Hold::Frees || action.access.commutes();
        let is_spared = gives_back && action.until == Until::Always;
        if is_spared || thread.shields > 0 || std::thread::panicking() {
            return false;
        }
        thread.interrupted = false;
        thread.interruptions += 1;
        if let (true, Until::Woken, Some(gate)) = (thread.queued, action.until, thread.op.object) {
            self.leave_queue(gate.slot());
        }
        true
    }
}

impl Run {
    /// Whether the run has failed, and its threads are only being wound up.
    #[inline]
    pub fn has_failed(self) -> bool {
        self.with(|world| !world.is_live())
    }

    /// Runs `wait`, whose steps never unwind. If they cannot be taken, the thread is abandoned.
    pub fn shielded<R>(self, wait: impl FnOnce() -> R) -> R {
        self.with(|world| world.threads[world.current.index()].shields += 1);
        let _shield = std::mem::DropGuard::new(self, |run| {
            run.with(|world| world.threads[world.current.index()].shields -= 1);
        });
        wait()
    }

    /// Leaves the current step by unwinding. If it `must`, and cannot, the thread stops for good.
    #[cold]
    pub(super) fn unwind(self, must: bool) -> ! {
        let is_shielded = self.with(|world| world.threads[world.current.index()].shields > 0);
        if must && (is_shielded || std::thread::panicking()) {
            self.abandon();
        }
        std::panic::resume_unwind(Box::new(Interruption))
    }

    /// Never runs the current thread again. The run has failed.
    pub(super) fn abandon(self) -> ! {
        let suspender = self.with(|world| {
            world.next = world.abandon();
            world.suspender()
        });
        suspender.suspend();
        unreachable!("an abandoned thread was resumed")
    }
}
