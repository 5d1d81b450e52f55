//! The life of a step: announced, perhaps waited for, picked, and begun.
//!
//! The running thread picks its successor on its own stack, and suspends only if that is another.

use super::world::{Thread, World};
use super::{
    Access, NEVER, Op, Outcome, RaceKind, Reason, Run, Site, StepId, ThreadId, Until, What,
};

/// How many steps leave a footprint.
const FOOTPRINTS: usize = 4096;

/// What a thread that has announced a step does next.
#[derive(Clone, Copy, PartialEq)]
enum Turn {
    Go,
    Suspend,
    /// The run has failed.
    Unwind,
    /// The step would use freed memory.
    Stop,
}

impl Run {
    #[inline(never)]
    pub(super) fn wait_for_turn(self, op: &Op, address: Option<usize>) {
        if self.with(|world| !world.owed.is_empty()) {
            self.settle();
        }
        let mut turn = self.with(|world| world.contend(op, address));
        if turn == Turn::Suspend {
            self.with(|world| world.suspender()).suspend();
            turn = self.with(|world| world.begin_step(address));
        }
        if turn != Turn::Go {
            self.unwind(turn == Turn::Stop);
        }
    }
}

impl World {
    #[inline(always)]
    pub(super) fn announce(&mut self, op: Op) {
        let thread = &mut self.threads[self.current.index()];
        (thread.op, thread.asked, thread.announced) = (op, [0; 4], thread.announced + 1);
        self.progress.watch(&mut thread.pace, op.action.access, self.steps + 1);
    }

    /// Has the chooser pick between the current thread's `op` and the steps of the others.
    #[inline(always)]
    fn contend(&mut self, op: &Op, address: Option<usize>) -> Turn {
        self.announce(*op);
        if !self.memory.is_catching_up() {
            self.memory.tick(self.current);
        }
        let (current, Op { action, object, site, .. }) = (self.current, *op);
        let thread = &mut self.threads[current.index()];
        thread.was_blocked = false;
        self.progress.judge(&mut thread.pace, action.access, thread.announced);
        if let (Some(address), None) = (address, object) {
            let race = self.use_after_drop(address, action.verb, site);
            self.report(*race);
            return Turn::Stop;
        }
        if self.lease.covers(self.steps, op) && !self.progress.tired && self.is_met(op) {
            return self.begin_step(address);
        }
        if self.steps >= self.progress.next_check && !self.memory.is_catching_up() {
            self.check_limits();
        }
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
    #[inline(always)]
    fn record_switch(&mut self, reason: Reason) {
        if let Some(to) = self.next {
            self.record(|world| {
                let thread = &world.threads[world.current.index()];
                What::Switch { to, reason, before: (!thread.ended).then_some(thread.op) }
            });
        }
    }

    /// The thread that takes the next step, or `None` if none ever can.
    pub(super) fn pick(&mut self) -> Option<ThreadId> {
        if self.memory.keeps_past() {
            self.pass_checkpoint();
        }
        loop {
            if !self.runnable.contains(self.current) && self.runnable.is_empty() {
                if !self.pass_time(false) {
                    return None;
                }
            } else if self.teardown.has_given_up {
                return None;
            } else if let Some(next) = self.ask_next() {
                if !self.ask_stall(next) {
                    self.renew_lease(next);
                    return Some(next);
                }
                self.lease.offer.take();
                self.stall(next);
            } else {
                self.pass_time(true);
            }
        }
    }

    #[inline(always)]
    fn begin_step(&mut self, address: Option<usize>) -> Turn {
        let thread = &self.threads[self.current.index()];
        let (site, interrupted) = (thread.op.site, thread.interrupted);
        if thread.registered {
            self.unregister(self.current);
        }
        if self.memory.keeps_past() {
            self.pass_cue();
        }
        self.count_step(site);
        let is_checked = self.memory.has_blocks() && !self.memory.is_catching_up();
        match address.filter(|_| is_checked).map(|it| self.touch_object(it)) {
            None | Some(Turn::Go) if interrupted && self.accepts_interruption() => Turn::Unwind,
            turn => turn.unwrap_or(Turn::Go),
        }
    }

    #[inline(always)]
    pub(super) fn count_step(&mut self, site: Site) {
        match self.footprints.get_mut(self.steps as usize) {
            Some(footprint) => *footprint = (self.current, site),
            None if (self.steps as usize) < FOOTPRINTS => {
                self.footprints.push((self.current, site))
            }
            None => {}
        }
        self.steps += 1;
    }

    /// Checks that the allocation which holds the step's object is still there.
    #[inline(never)]
    fn touch_object(&mut self, address: usize) -> Turn {
        let Op { action, site, .. } = self.threads[self.current.index()].op;
        let race = self.memory.touch(address, self.current_use(action.verb, site)).err();
        match race.and_then(|race| self.report(*race)) {
            Some(RaceKind::UseAfterFree) => Turn::Stop,
            Some(_) if self.accepts_interruption() => Turn::Unwind,
            _ => Turn::Go,
        }
    }

    /// Takes the step with which a thread starts.
    pub(super) fn start_thread(&mut self) {
        let thread = &mut self.threads[self.current.index()];
        let (spawn, interrupted) = (thread.woken_by, std::mem::take(&mut thread.interrupted));
        self.begin_step(None);
        // Its body has to run far enough to tell its joiner that it has ended.
        self.threads[self.current.index()].interrupted = interrupted;
        if self.is_observed() && !self.memory.is_catching_up() {
            self.observe_local_step(spawn);
        }
    }

    /// Tells the trace and the chooser about a step on no object.
    pub(super) fn observe_local_step(&mut self, source: StepId) {
        let access = self.threads[self.current.index()].op.action.access;
        let time = if access == Access::Clock { self.timers.now } else { 0 };
        let outcome = Outcome { source, ..self.outcome(access, time, time) };
        self.record(|world| {
            let op = world.threads[world.current.index()].op;
            What::Step { op, outcome, timed_out: false, waited: None }
        });
        self.stepped(outcome);
    }

    /// Returns who runs after the current thread, which has returned from its body.
    pub(super) fn end_thread(&mut self) -> Option<ThreadId> {
        let thread = &mut self.threads[self.current.index()];
        thread.ended = true;
        thread.announced += 1;
        thread.asked = [0; 4];
        self.alive -= 1;
        self.memory.end_thread(self.current);
        self.runnable.remove(self.current);
        self.progress.advance(self.steps);
        self.progress.tired = false;
        self.record(|_| What::Ended);
        self.next = self.pick();
        self.record_switch(Reason::Ended);
        self.next
    }

    /// Whether `thread`'s announced step need not wait.
    #[inline(always)]
    pub(super) fn can_go(&self, thread: ThreadId) -> bool {
        let Thread { op, queued, .. } = &self.threads[thread.index()];
        self.is_met(op)
            || (op.action.until == Until::Woken && !queued)
            || op.deadline <= self.timers.now
    }

    /// Whether the word of its gate lets `op` go.
    #[inline(always)]
    pub(super) fn is_met(&self, op: &Op) -> bool {
        let until = op.action.until;
        until == Until::Always
            || op.object.is_some_and(|gate| until.holds_for(self.gates[gate.slot()].word))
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
            let gate = &mut self.gates[gate.slot()];
            gate.waiting(action.until).insert(id);
            gate.waiters += 1;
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
            let gate = &mut self.gates[gate.slot()];
            gate.waiting(action.until).remove(id);
            gate.waiters -= 1;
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
            self.make_runnable(id);
        }
    }
}
