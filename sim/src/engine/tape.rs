//! Lets a run that begins as the last one did take those steps with next to no work.
//!
//! Most of a proof's steps only lead back to its next branch. The program has to take them again,
//! but their clocks, checks and decisions come out as before. So those are rewound to the branch,
//! and the run *catches up* with them. It works out only values, gates' words and time, and asks
//! the chooser only where the last run changed threads, let time pass or left the default.
//!
//! If the program goes another way meanwhile, the run is *derailed*: it ends under the default
//! schedule, with no check for races.

use super::gate::GateOrder;
use super::progress::{Pace, Progress};
use super::world::World;
use super::{ObjectId, Op, Site, StepId, ThreadId, Trail};
use crate::memory::{Clock, Request};

#[derive(Default)]
pub(super) struct Tape {
    /// For each step, up to the first that was not reported.
    cues: Vec<Cue>,
    /// For each of them that was picked, and perhaps for one more.
    checkpoints: Vec<Checkpoint>,
    /// While catching up, how many of those are behind.
    passed: usize,
    /// A hash of the run's deeds so far.
    fingerprint: u64,
    /// Whether anything has come between the latest step and the next.
    pub has_paused: bool,
    pub derailment: Option<Derailment>,
    pub gates: Trail<GateOrder>,
    /// What threads knew when they sent something, and how many of those this run has come to.
    messages: Trail<Clock>,
    sent: usize,
}

/// Something that a run does, and that its cues do not show.
#[derive(Clone, Copy)]
pub(super) enum Deed {
    Made(ObjectId),
    Used { object: ObjectId, writes: bool },
    UsedBlock(Site),
    Exchanged,
    Sent,
}

/// How a run failed to repeat the one before.
#[derive(Clone, Copy)]
pub enum Derailment {
    /// It did not take this step, at this place, again.
    Step { step: usize, expected: Site },
    /// It differed between its steps.
    Data,
}

#[derive(Clone, Copy)]
struct Cue {
    site: Site,
    object: Option<ObjectId>,
    manner: u32,
    /// The age of the write that it used.
    age: u32,
    thread: ThreadId,
    /// Whether it came straight after a step of the same thread.
    goes_on: bool,
}

impl Cue {
    #[inline(always)]
    fn new(thread: ThreadId, op: &Op, goes_on: bool) -> Self {
        Self { site: op.site, object: op.object, manner: op.manner(), age: 0, thread, goes_on }
    }

    #[inline(always)]
    fn is_for(&self, op: &Op) -> bool {
        std::ptr::eq(self.site, op.site) && self.object == op.object && self.manner == op.manner()
    }
}

/// What is not kept up while catching up, of the run and of the thread that ran last.
#[derive(Clone, Copy)]
struct Checkpoint {
    steps: StepId,
    fingerprint: u64,
    behaviour: u64,
    decisions: usize,
    progress: Progress,
    thread: ThreadId,
    announced: u32,
    pace: Pace,
    used_cell: bool,
}

impl Tape {
    /// Whether the run is catching up, and its thread goes on with `op` after so many `steps`.
    #[inline(always)]
    pub fn goes_on(&self, steps: StepId, op: &Op) -> bool {
        self.cues.get(steps as usize).is_some_and(|cue| cue.goes_on && cue.is_for(op))
    }

    #[inline(always)]
    pub fn note(&mut self, deed: Deed) {
        let bits = match deed {
            Deed::Made(object) => u64::from(object.bits()) << 3,
            Deed::Used { object, writes } => {
                u64::from(object.bits()) << 3 | (1 + u64::from(writes))
            }
            Deed::UsedBlock(site) => (std::ptr::from_ref(site).addr() as u64) << 3 | 3,
            Deed::Exchanged => 4,
            Deed::Sent => 5,
        };
        self.fingerprint = (self.fingerprint.rotate_left(23) ^ bits).wrapping_mul(0x7fff_ffed);
    }

    /// Notes whether a compare-exchange that found `value` has succeeded.
    #[inline(always)]
    pub fn note_outcome(&mut self, request: Request, value: u64) {
        if !request.always_writes() && request.writes_over(value) {
            self.note(Deed::Exchanged);
        }
    }

    /// Records `op`, which the thread that ran last has begun as `step` with no pick.
    #[inline(always)]
    pub fn add_leased_step(&mut self, step: StepId, thread: ThreadId, op: &Op) {
        if self.cues.len() + 1 == step as usize {
            self.cues.push(Cue::new(thread, op, true));
        }
    }

    /// The first checkpoint from `steps` on, while catching up.
    fn seek(&mut self, steps: StepId) -> &Checkpoint {
        while self.checkpoints[self.passed].steps < steps {
            self.passed += 1;
        }
        &self.checkpoints[self.passed]
    }

    /// Records the age of the write that `step` uses.
    #[inline]
    pub fn set_age(&mut self, step: StepId, age: u32) {
        if let Some(cue) = self.cues.get_mut(step as usize - 1) {
            cue.age = age;
        }
    }
}

impl World {
    /// Readies the run to begin with so many `repeats` of the last one's steps.
    pub(super) fn wind_tape(&mut self, repeats: Option<StepId>) {
        let tape = &mut self.tape;
        let last = tape.cues.len().saturating_sub(1) as StepId;
        let most = repeats.filter(|_| self.memory.keeps_past()).map_or(0, |it| it.min(last));
        while tape.checkpoints.pop_if(|it| it.steps > most).is_some() {}
        let kept = tape.checkpoints.last().map_or(0, |it| it.steps);
        (tape.fingerprint, tape.passed, tape.sent, tape.derailment) = (0, 0, 0, None);
        tape.cues.truncate(kept as usize);
        if kept > 0 {
            tape.gates.undo(kept, |slot, it| self.gates[slot].order.copy_from(it));
            tape.messages.undo(kept, |_, _| {});
            return self.memory.rewind(kept);
        }
        tape.checkpoints.clear();
        tape.gates.clear();
        tape.messages.clear();
        self.schedule.clear();
        self.memory.reset(self.rules.weak_memory, self.rules.exact, repeats.is_some());
    }

    /// Comes before each step is picked, in a run that keeps its past.
    #[inline(always)]
    pub(super) fn pass_checkpoint(&mut self) {
        if self.memory.is_catching_up() {
            self.restore_checkpoint();
        } else if self.tape.cues.len() == self.steps as usize
            && self.tape.checkpoints.last().is_none_or(|last| last.steps < self.steps)
        {
            let thread = &self.threads[self.current.index()];
            self.tape.checkpoints.push(Checkpoint {
                steps: self.steps,
                fingerprint: self.tape.fingerprint,
                behaviour: self.behaviour,
                decisions: self.schedule.len(),
                progress: self.progress,
                thread: self.current,
                announced: thread.announced,
                pace: thread.pace,
                used_cell: thread.used_cell,
            });
        }
    }

    fn restore_checkpoint(&mut self) {
        let saved = *self.tape.seek(self.steps);
        if (saved.steps, saved.fingerprint) != (self.steps, self.tape.fingerprint) {
            return self.derail_before_step();
        }
        let thread = &mut self.threads[self.current.index()];
        (thread.announced, thread.pace) = (saved.announced, saved.pace);
        (thread.used_cell, self.progress) = (saved.used_cell, saved.progress);
        if self.steps as usize == self.tape.cues.len() {
            self.behaviour = saved.behaviour;
            self.schedule.truncate(saved.decisions);
            self.memory.catch_up();
        }
    }

    /// Comes before each step that was picked, in a run that keeps its past.
    #[inline(always)]
    pub(super) fn pass_cue(&mut self) {
        let (steps, tape) = (self.steps as usize, &mut self.tape);
        let thread = &self.threads[self.current.index()];
        if self.memory.is_catching_up() {
            let cue = &tape.cues[steps];
            if !(cue.thread == self.current && cue.is_for(&thread.op)) {
                self.derail_before_step();
            }
            return;
        }
        if let Some(saved) = tape.checkpoints.last().filter(|_| tape.cues.len() == steps) {
            let goes_on = !tape.has_paused
                && (saved.thread, saved.decisions) == (self.current, self.schedule.len());
            tape.cues.push(Cue::new(self.current, &thread.op, goes_on));
        }
        tape.has_paused = false;
        self.memory.save_view(self.steps + 1, self.current);
    }

    /// Gives up catching up, if the run is.
    #[cold]
    pub(super) fn derail(&mut self) {
        if self.memory.is_catching_up() {
            self.memory.give_up_catching_up();
            self.schedule.truncate(self.tape.seek(self.steps).decisions);
            self.tape.cues.clear();
            self.tape.derailment = Some(Derailment::Data);
            (self.rules.race_check, self.chooser) = (false, None);
        }
    }

    /// The same, and notes whether the step that comes next has been announced as it was before.
    #[cold]
    fn derail_before_step(&mut self) {
        let is_missing = |cue: &&Cue| {
            let thread = self.threads.get(cue.thread.index());
            thread.is_none_or(|thread| thread.ended || !cue.is_for(&thread.op))
        };
        let missing = self.tape.cues.get(self.steps as usize).filter(is_missing).copied();
        self.derail();
        if let Some(Cue { site, .. }) = missing {
            let step = self.steps as usize + 1;
            self.tape.derailment = Some(Derailment::Step { step, expected: site });
        }
    }

    /// While catching up, the age of the write that the current step uses.
    #[inline(always)]
    pub(super) fn known_age(&mut self, slot: usize, request: Request) -> u32 {
        match self.tape.cues[self.steps as usize - 1].age {
            0 => 0,
            age => self.check_known_age(slot, request, age),
        }
    }

    /// A run that has gone another way must not get a write that the model may forbid.
    #[inline(never)]
    fn check_known_age(&mut self, slot: usize, request: Request, age: u32) -> u32 {
        let fingerprint = self.tape.seek(self.steps - 1).fingerprint;
        if fingerprint == self.tape.fingerprint && self.memory.is_usable(slot, request, age) {
            return age;
        }
        self.derail();
        0
    }

    /// All that the current thread knows.
    pub(super) fn knowledge(&mut self) -> Clock {
        let (tape, clock) = (&mut self.tape, self.memory.clock(self.current));
        tape.note(Deed::Sent);
        tape.sent += 1;
        if self.memory.is_catching_up() {
            return tape.messages.get(tape.sent - 1).cloned().unwrap_or_default();
        }
        if self.memory.keeps_past() {
            tape.messages.save(self.steps, 0).copy_from(clock);
        }
        clock.clone()
    }
}
