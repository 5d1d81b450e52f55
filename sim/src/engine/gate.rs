//! Gates: the object that locks, channels, counts and every kind of waiting are built on.
//!
//! A gate is a word that all threads agree on, two clocks, and a queue of sleeping threads. A step
//! on it waits for a condition on the word, and then does whatever it likes in one go. Only
//! [`Gate::release`] and [`Gate::acquire`] order memory.

use super::step::Care;
use super::world::{World, scramble};
use super::{
    Access, Action, Hold, Kind, Leak, NEVER, Object, ObjectId, Op, Outcome, Pick, Run, Site,
};
use super::{Recycled, StepId, ThreadId, ThreadSet, Time, Until, What};
use crate::memory::{Clock, Released};
use std::collections::VecDeque;
use std::sync::atomic::Ordering;

#[derive(Default)]
pub(super) struct GateState {
    pub word: u64,
    pub order: GateOrder,
    /// The threads that are switched out before a step that depends on the word.
    waiting: Recycled<(Until, ThreadSet)>,
    /// How many those are.
    pub waiters: u32,
    queue: VecDeque<ThreadId>,
    /// Set while the gate stands for something that must be freed.
    pub tracked: Option<Leak>,
}

/// What a run that is catching up finds in a gate, and leaves alone.
#[derive(Default)]
pub(super) struct GateOrder {
    clocks: [Released; 2],
    last_change: (StepId, u64),
}

impl GateOrder {
    #[inline(always)]
    pub fn copy_from(&mut self, other: &Self) {
        self.clocks[0].copy_from(&other.clocks[0]);
        self.clocks[1].copy_from(&other.clocks[1]);
        self.last_change = other.last_change;
    }
}

impl GateState {
    pub fn waiting(&mut self, until: Until) -> &mut ThreadSet {
        let found = self.waiting.iter().position(|group| group.0 == until);
        let index = found.unwrap_or_else(|| {
            let group = self.waiting.grow();
            group.0 = until;
            group.1.clear();
            self.waiting.len() - 1
        });
        &mut self.waiting[index].1
    }
}

/// Names a gate in one run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GateRef {
    identity: u64,
    /// Where the value lives that the gate belongs to, or 0.
    address: usize,
}

/// One of a gate's two clocks. Most gates need only the first.
#[derive(Clone, Copy)]
pub enum Side {
    First,
    Second,
}

/// What a thread knew when it sent something.
#[derive(Clone, Debug, Default)]
pub struct Message(Clock);

/// A gate, during a step on it.
pub struct Gate<'a> {
    world: &'a mut World,
    slot: usize,
    care: Care,
    timed_out: bool,
    changed: bool,
}

impl Gate<'_> {
    #[inline(always)]
    pub fn word(&self) -> u64 {
        self.world.gates[self.slot].word
    }

    /// Changes the word, and with it which threads can run.
    #[inline(always)]
    pub fn set(&mut self, word: u64) {
        self.changed = true;
        let gate = &mut self.world.gates[self.slot];
        let old = std::mem::replace(&mut gate.word, word);
        if gate.waiters > 0 {
            self.world.switch_waiters(self.slot, old);
        }
    }

    /// Whether the deadline let this step go, with its condition unmet.
    #[inline(always)]
    pub fn timed_out(&self) -> bool {
        self.timed_out
    }

    #[inline(always)]
    pub fn thread(&self) -> ThreadId {
        self.world.current
    }

    /// Makes all that this thread has done happen before every later `acquire` of `side`.
    #[inline(always)]
    pub fn release(&mut self, side: Side) {
        self.changed = true;
        let World { gates, memory, current, .. } = self.world;
        if self.care != Care::Known {
            gates[self.slot].order.clocks[side as usize].release(memory.clock(*current));
        }
    }

    #[inline(always)]
    pub fn acquire(&mut self, side: Side) {
        let World { gates, memory, current, .. } = self.world;
        if self.care != Care::Known {
            gates[self.slot].order.clocks[side as usize].acquire(memory.clock_mut(*current));
        }
    }

    /// Makes this step a fence as well.
    #[inline(always)]
    pub fn fence(&mut self, order: Ordering) {
        if self.care != Care::Known {
            self.world.memory.fence(self.world.current, order, self.world.steps);
        }
    }

    /// Makes all that this thread has done happen before the `receive` of the result.
    pub fn message(&mut self) -> Message {
        self.changed = true;
        self.world.message()
    }

    /// [`release`](Self::release), of only what `message` holds.
    pub fn forward(&mut self, message: &Message, side: Side) {
        self.changed = true;
        if self.care != Care::Known {
            self.world.gates[self.slot].order.clocks[side as usize].join(&message.0);
        }
    }

    pub fn receive(&mut self, message: &Message) {
        if self.care != Care::Known {
            self.world.memory.clock_mut(self.world.current).join(&message.0);
        }
    }

    /// Puts this thread in the queue. It must go on to a step on this gate with [`Until::Woken`].
    pub fn enqueue(&mut self) {
        self.changed = true;
        let World { gates, threads, current, .. } = self.world;
        gates[self.slot].queue.push_back(*current);
        threads[current.index()].queued = true;
    }

    /// Takes any `count` threads out of the queue, or all if there are fewer. Returns how many.
    pub fn wake(&mut self, count: usize) -> usize {
        let queued = self.world.gates[self.slot].queue.len();
        for left in (1..=queued).rev().take(count) {
            let options = if count < queued { left as u32 } else { 1 };
            let index = self.world.ask_pick(Pick::Waiter, options) as usize;
            if let Some(thread) = self.world.gates[self.slot].queue.remove(index) {
                self.changed = true;
                self.world.wake(thread);
            }
        }
        count.min(queued)
    }

    /// Adds words to this step's row, if the run is traced.
    #[inline(always)]
    pub fn describe(&mut self, text: impl FnOnce() -> String) {
        if self.world.recorder.on {
            self.world.recorder.detail = Some(text());
        }
    }
}

impl Run {
    /// The gate of `object`, whose word starts out as `initial`.
    #[inline(always)]
    pub fn gate(self, object: &Object, initial: u64) -> GateRef {
        let identity = self.with(|world| {
            world.resolve(object, Kind::Gate, initial).map_or(0, |id| world.objects.identity(id))
        });
        GateRef { identity, address: object.address() }
    }

    /// A gate that belongs to no [`Object`]. It lasts until [`Run::free_gate`] or the run's end.
    #[inline(always)]
    pub fn new_gate(self, initial: u64) -> GateRef {
        self.with(|world| {
            let id = world.new_object(Kind::Gate, initial, 0);
            world.gate_ref(id)
        })
    }

    /// The id of `gate`, unless it is from another run.
    #[inline(always)]
    pub fn gate_id(self, gate: GateRef) -> Option<ObjectId> {
        self.with(|world| world.objects.own(gate.identity))
    }

    #[inline(always)]
    pub fn free_gate(self, gate: GateRef) {
        self.with(|world| {
            world.owed.retain(|owed| owed.gate != gate);
            world.objects.own(gate.identity).map(|id| world.free_object(id))
        });
    }

    /// The word of `gate`, with no step: for `Debug`, and for a caller with exclusive access.
    pub fn peek(self, gate: GateRef) -> Option<u64> {
        self.with(|world| world.objects.own(gate.identity).map(|id| world.value(id)))
    }

    /// Announces `action` on `gate`, lets other threads run, and then does `step`.
    ///
    /// `step` must not run the program's own code, nor drop its values. Like every step, this one
    /// unwinds instead if the run has failed, unless it frees something.
    #[inline(always)]
    pub fn step<R>(
        self,
        gate: GateRef,
        action: &'static Action,
        site: Site,
        deadline: Time,
        step: impl FnOnce(&mut Gate<'_>) -> R,
    ) -> R {
        let op = |world: &mut World| {
            let object = world.objects.own(gate.identity);
            Op { deadline, ..Op::new(action, object, site) }
        };
        self.take_step(
            Some(gate.address),
            op,
            #[inline(always)]
            |world, op, care| {
                let mut gate = world.open_gate(&op, care);
                let before = gate.word();
                let result = step(&mut gate);
                gate.finish(action, before);
                result
            },
        )
    }
}

impl World {
    /// Names a gate that belongs to no [`Object`].
    #[inline(always)]
    pub(super) fn gate_ref(&self, id: ObjectId) -> GateRef {
        GateRef { identity: self.objects.identity(id), address: 0 }
    }

    pub(super) fn message(&mut self) -> Message {
        Message(self.knowledge())
    }

    #[inline(always)]
    pub(super) fn create_gate(&mut self, slot: usize, word: u64) {
        let gate = self.gates.at_or_next(slot);
        gate.word = word;
        gate.waiting.clear();
        gate.waiters = 0;
        gate.queue.clear();
        gate.tracked = None;
        if !self.memory.is_catching_up() {
            gate.order.clocks.iter_mut().for_each(Released::clear);
            gate.order.last_change = Default::default();
        }
    }

    /// Stops tracking a gate, and returns whether a thread still waits on it.
    pub(super) fn close_gate(&mut self, id: ObjectId) -> bool {
        let gate = &mut self.gates[id.slot()];
        self.tracked -= usize::from(gate.tracked.take().is_some());
        !gate.queue.is_empty() || gate.waiters > 0
    }

    /// Makes threads runnable or not, by the word that has taken the place of `old`.
    fn switch_waiters(&mut self, slot: usize, old: u64) {
        let gate = &self.gates[slot];
        for (until, threads) in gate.waiting.iter() {
            let holds = until.holds_for(gate.word);
            if holds != until.holds_for(old) && self.runnable.set_all(threads, holds) {
                self.lease.meet(threads.words());
            }
        }
    }

    /// Takes the current thread out of the queue that it gave up waiting in.
    pub(super) fn leave_queue(&mut self, slot: usize) {
        let current = self.current;
        self.threads[current.index()].queued = false;
        self.gates[slot].queue.retain(|&thread| thread != current);
    }

    #[inline(always)]
    fn open_gate(&mut self, op: &Op, care: Care) -> Gate<'_> {
        let slot = op.object.map_or(0, ObjectId::slot);
        if care != Care::Known && self.memory.keeps_past() {
            self.save_gate(slot);
        }
        let gives_up = op.action.until == Until::Woken && self.threads[self.current.index()].queued;
        if gives_up {
            self.leave_queue(slot);
        }
        let timed_out = match op.action.until {
            Until::Woken => gives_up,
            _ if op.deadline == NEVER => false,
            until => !until.holds_for(self.gates[slot].word),
        };
        Gate { world: self, slot, care, timed_out, changed: gives_up }
    }

    #[inline(never)]
    fn save_gate(&mut self, slot: usize) {
        self.tape.gates.save(self.steps, slot).copy_from(&self.gates[slot].order);
        self.memory.check_length(self.steps);
    }

    /// Tells the trace and the chooser about a step, before the gate takes note of it.
    fn observe_gate_step(&mut self, before: u64, changed: bool, timed_out: bool) {
        let thread = &self.threads[self.current.index()];
        let (action, gate) =
            (thread.op.action, &self.gates[thread.op.object.map_or(0, ObjectId::slot)]);
        let only_read = action.access == Access::Write && !changed;
        let access = if only_read { Access::Read } else { action.access };
        let was_woken = action.until == Until::Woken && !timed_out;
        let source = if was_woken { thread.woken_by } else { 0 };
        let outcome = Outcome { source, ..self.outcome(access, before, gate.word) };
        let waker = if was_woken { source } else { gate.order.last_change.0 };
        let waited = (thread.was_blocked && !timed_out).then_some(waker);
        self.record(|world| What::Step {
            op: world.threads[world.current.index()].op,
            outcome,
            timed_out,
            waited,
        });
        if let Some(detail) = self.recorder.detail.take() {
            self.record(|_| What::Detail(detail));
        }
        self.stepped(outcome);
    }
}

impl Gate<'_> {
    #[inline(always)]
    fn finish(self, action: &Action, before: u64) {
        let Self { world, slot, care, timed_out, changed } = self;
        if care == Care::Known {
            return;
        }
        // Counts of references and locks go up and down in loops that get nowhere.
        let counts = matches!(action.access, Access::Commute | Access::CountDown);
        if action.hold == Hold::Neither && !counts && world.gates[slot].word != before {
            world.progress.advance(world.steps);
        }
        if care == Care::Observed {
            world.observe_gate_step(before, changed, timed_out);
        }
        let (stamp, gate) = (world.memory.stamp(world.current), &mut world.gates[slot].order);
        let changed_by = gate.last_change.1;
        if changed {
            // Steps that commute leave the same mark in any order.
            let mark = match action.access.commutes() {
                true => changed_by.wrapping_add(scramble(stamp.bits())),
                false => stamp.bits(),
            };
            gate.last_change = (world.steps, mark);
        }
        // Who frees a lock follows from who took it.
        if !action.access.commutes() && action.hold != Hold::Frees {
            world.note_behaviour(stamp, changed_by);
        }
    }
}
