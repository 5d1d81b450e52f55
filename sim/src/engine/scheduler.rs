//! The life of a step: announced, perhaps waited for, picked, and begun.
//!
//! The running thread picks its successor on its own stack, and suspends only if that is another.

use super::run::WORLD;
use super::world::World;
use super::{Access, NEVER, Op, RaceKind, Reason, Run, StepId, ThreadId, Until, What};

/// How many steps leave a footprint.
const FOOTPRINTS: usize = 4096;

/// What a thread that has announced a step does next.
#[derive(Clone, Copy)]
enum Turn {
    Go,
    Suspend,
    /// The run has failed.
    Unwind,
    /// The step would use freed memory.
    Stop,
}

impl Run {
    /// Announces `op`, waits to be picked, and does `step`. `address` is that of the step's object.
    #[inline(always)]
    pub(super) fn take_step<R>(
        self,
        address: Option<usize>,
        op: impl FnOnce(&mut World) -> Op,
        step: impl FnOnce(&mut World) -> R,
    ) -> R {
        WORLD.with(|cell| {
            let mut world = cell.borrow_mut();
            if !world.owed.is_empty() {
                drop(world);
                self.settle();
                world = cell.borrow_mut();
            }
            let op = op(&mut world);
            let current = world.current;
            world.threads[current.index()].op = op;
            let mut turn = world.announce(address);
            if let Turn::Suspend = turn {
                let suspender = world.suspender();
                drop(world);
                suspender.suspend();
                world = cell.borrow_mut();
                turn = world.begin_step(address);
            }
            if !matches!(turn, Turn::Go) {
                drop(world);
                self.unwind(matches!(turn, Turn::Stop));
            }
            step(&mut world)
        })
    }
}

impl World {
    fn announce(&mut self, address: Option<usize>) -> Turn {
        let current = self.current;
        let thread = &mut self.threads[current.index()];
        thread.announced += 1;
        thread.asked = [0; 4];
        thread.was_blocked = false;
        let Op { action, object, site, .. } = thread.op;
        if let (Some(address), None) = (address, object) {
            let race = self.use_after_drop(address, action.verb, site);
            self.report(*race);
            return Turn::Stop;
        }
        self.memory.tick(current);
        self.watch_progress(action.access);
        if action.until != Until::Always && !self.can_go(current) {
            self.threads[current.index()].was_blocked = true;
            self.runnable.remove(current);
            self.register(current);
            self.record(|world| What::Blocks(world.threads[current.index()].op));
        }
        let was_runnable = !self.threads[current.index()].was_blocked;
        self.next = self.pick();
        if self.next == Some(current) {
            return self.begin_step(address);
        }
        let is_stalled = self.threads[current.index()].stalled_since.is_some();
        if action.until != Until::Always && was_runnable && !is_stalled {
            self.register(current);
        }
        let reason = match (self.progress.late, was_runnable) {
            (true, _) => Reason::Stalled,
            (_, false) => Reason::Blocked,
            _ if self.progress.tired => Reason::Tired,
            _ => Reason::Preempted,
        };
        self.record_switch(reason);
        Turn::Suspend
    }

    /// Records that `self.next` takes over.
    #[inline]
    fn record_switch(&mut self, reason: Reason) {
        if let Some(to) = self.next {
            self.record(|world| {
                let thread = &world.threads[world.current.index()];
                What::Switch { to, reason, before: (!thread.ended).then_some(thread.op) }
            });
        }
    }

    /// The thread that takes the next step, or `None` if none ever can.
    #[inline]
    pub(super) fn pick(&mut self) -> Option<ThreadId> {
        loop {
            if self.runnable.is_empty() {
                if !self.pass_time(false) {
                    return None;
                }
            } else if self.teardown.has_given_up {
                return None;
            } else if let Some(next) = self.ask_next() {
                if !self.ask_stall(next) {
                    return Some(next);
                }
                self.stall(next);
            } else {
                self.pass_time(true);
            }
        }
    }

    #[inline]
    fn begin_step(&mut self, address: Option<usize>) -> Turn {
        let current = self.current;
        let thread = &self.threads[current.index()];
        let (action, site, interrupted) = (thread.op.action, thread.op.site, thread.interrupted);
        if thread.registered {
            self.unregister(current);
        }
        self.steps += 1;
        if self.footprints.len() < FOOTPRINTS && self.is_live() {
            self.footprints.push((current, site));
        }
        let mut stops = interrupted;
        if let Some(address) = address
            && let Err(race) = self.memory.touch(address, self.current_use(action.verb, site))
        {
            match self.report(*race) {
                Some(RaceKind::UseAfterFree) => return Turn::Stop,
                kind => stops |= kind.is_some(),
            }
        }
        if stops && self.accepts_interruption() { Turn::Unwind } else { Turn::Go }
    }

    /// Takes the step with which a thread starts.
    pub(super) fn start_thread(&mut self) {
        let thread = &mut self.threads[self.current.index()];
        let (spawn, interrupted) = (thread.woken_by, std::mem::take(&mut thread.interrupted));
        self.begin_step(None);
        // Its body has to run far enough to tell its joiner that it has ended.
        self.threads[self.current.index()].interrupted = interrupted;
        self.finish_local_step(spawn);
    }

    pub(super) fn finish_local_step(&mut self, source: StepId) {
        let op = self.threads[self.current.index()].op;
        let time = if op.action.access == Access::Clock { self.timers.now } else { 0 };
        let mut outcome = self.outcome(op.action.access, time, time);
        outcome.source = source;
        self.record(|_| What::Step { op, outcome, timed_out: false, waited: None });
        self.stepped(outcome);
    }

    /// Returns who runs after the current thread, which has returned from its body.
    pub(super) fn end_thread(&mut self) -> Option<ThreadId> {
        let thread = &mut self.threads[self.current.index()];
        thread.ended = true;
        thread.announced += 1;
        thread.asked = [0; 4];
        self.alive -= 1;
        self.runnable.remove(self.current);
        self.progress.advance(self.steps);
        self.progress.tired = false;
        self.record(|_| What::Ended);
        self.next = self.pick();
        self.record_switch(Reason::Ended);
        self.next
    }

    /// Whether `thread`'s announced step need not wait.
    pub(super) fn can_go(&self, thread: ThreadId) -> bool {
        let thread = &self.threads[thread.index()];
        let is_met = match (thread.op.action.until, thread.op.object) {
            (Until::Always, _) => true,
            (Until::Woken, _) => !thread.queued,
            (until, Some(gate)) => until.holds_for(self.gates[gate.slot()].word),
            (_, None) => false,
        };
        is_met || thread.op.deadline <= self.timers.now
    }

    /// Has `thread`'s gate and the timers keep track of whether it can go.
    pub(super) fn register(&mut self, id: ThreadId) {
        let thread = &mut self.threads[id.index()];
        let Op { action, object, deadline, .. } = thread.op;
        if deadline <= self.timers.now {
            return;
        }
        thread.registered = true;
        if let (Until::Clear(_) | Until::Set(_), Some(gate)) = (action.until, object) {
            self.gates[gate.slot()].waiting(action.until).insert(id);
        }
        if deadline != NEVER {
            self.timers.arm(deadline, id, self.steps);
        }
    }

    pub(super) fn unregister(&mut self, id: ThreadId) {
        let thread = &mut self.threads[id.index()];
        let Op { action, object, deadline, .. } = thread.op;
        if !std::mem::take(&mut thread.registered) {
            return;
        }
        if let (Until::Clear(_) | Until::Set(_), Some(gate)) = (action.until, object) {
            self.gates[gate.slot()].waiting(action.until).remove(id);
        }
        if deadline != NEVER {
            self.timers.disarm(deadline, id);
        }
    }

    /// Lets `id`, which the current step has taken out of a queue, go on.
    pub(super) fn wake(&mut self, id: ThreadId) {
        let thread = &mut self.threads[id.index()];
        thread.queued = false;
        thread.woken_by = self.steps;
        let waits = thread.op.action.until == Until::Woken && !thread.ended;
        if waits && thread.stalled_since.is_none() && !thread.abandoned {
            self.runnable.insert(id);
        }
    }
}
