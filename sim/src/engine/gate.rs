//! Gates: the object that locks, channels, counts and every kind of waiting are built on.
//!
//! A gate is a word that all threads agree on, two clocks, and a queue of sleeping threads. A step
//! on it waits for a condition on the word, and then does whatever it likes in one go. Only
//! [`Gate::release`] and [`Gate::acquire`] order memory.

use super::world::World;
use super::{Access, Action, Hold, Kind, Leak, Object, ObjectId, Op, Outcome, Pick, Run, Site};
use super::{StepId, ThreadId, ThreadSet, Time, Until, What};
use crate::memory::Clock;
use std::collections::VecDeque;

#[derive(Default)]
pub(super) struct GateState {
    pub word: u64,
    clocks: [Clock; 2],
    /// The threads that are switched out before a step that depends on the word.
    waiting: Vec<(Until, ThreadSet)>,
    queue: VecDeque<ThreadId>,
    last_change: (StepId, u64),
    /// Set while the gate stands for something that must be freed.
    pub tracked: Option<Leak>,
}

impl GateState {
    pub fn waiting(&mut self, until: Until) -> &mut ThreadSet {
        let found = self.waiting.iter().position(|group| group.0 == until);
        let index = found.unwrap_or_else(|| {
            self.waiting.push((until, ThreadSet::default()));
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
    timed_out: bool,
    changed: bool,
    detail: Option<String>,
}

impl Gate<'_> {
    #[inline]
    pub fn word(&self) -> u64 {
        self.world.gates[self.slot].word
    }

    /// Changes the word, and with it which threads can run.
    #[inline]
    pub fn set(&mut self, word: u64) {
        self.changed = true;
        let World { gates, runnable, .. } = self.world;
        let gate = &mut gates[self.slot];
        let old = std::mem::replace(&mut gate.word, word);
        for (until, threads) in &gate.waiting {
            if until.holds_for(word) != until.holds_for(old) {
                runnable.set_all(threads, until.holds_for(word));
            }
        }
    }

    /// Whether the deadline let this step go, with its condition unmet.
    #[inline]
    pub fn timed_out(&self) -> bool {
        self.timed_out
    }

    #[inline]
    pub fn thread(&self) -> ThreadId {
        self.world.current
    }

    /// Makes all that this thread has done happen before every later `acquire` of `side`.
    #[inline]
    pub fn release(&mut self, side: Side) {
        self.changed = true;
        let World { gates, memory, current, .. } = self.world;
        gates[self.slot].clocks[side as usize].join(memory.clock(*current));
    }

    #[inline]
    pub fn acquire(&mut self, side: Side) {
        let World { gates, memory, current, .. } = self.world;
        memory.acquire(*current, &gates[self.slot].clocks[side as usize]);
    }

    /// Makes all that this thread has done happen before the `receive` of the result.
    pub fn message(&mut self) -> Message {
        self.changed = true;
        Message(self.world.memory.clock(self.world.current).clone())
    }

    pub fn receive(&mut self, message: &Message) {
        self.world.memory.acquire(self.world.current, &message.0);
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
    #[inline]
    pub fn describe(&mut self, text: impl FnOnce() -> String) {
        if self.world.recorder.on {
            self.detail = Some(text());
        }
    }
}

impl Run {
    /// The gate of `object`, whose word starts out as `initial`.
    #[inline]
    pub fn gate(self, object: &Object, initial: u64) -> GateRef {
        let identity = self.with(|world| {
            world.resolve(object, Kind::Gate, initial).map_or(0, |id| world.objects.identity(id))
        });
        GateRef { identity, address: object.address() }
    }

    /// A gate that belongs to no [`Object`]. It lasts until [`Run::free_gate`] or the run's end.
    #[inline]
    pub fn new_gate(self, initial: u64) -> GateRef {
        self.with(|world| {
            let id = world.new_object(Kind::Gate, initial, 0);
            GateRef { identity: world.objects.identity(id), address: 0 }
        })
    }

    /// The id of `gate`, unless it is from another run.
    #[inline]
    pub fn gate_id(self, gate: GateRef) -> Option<ObjectId> {
        self.with(|world| world.objects.own(gate.identity))
    }

    #[inline]
    pub fn free_gate(self, gate: GateRef) {
        self.with(|world| {
            world.owed.retain(|owed| owed.gate != gate);
            world.objects.own(gate.identity).map(|id| world.free_object(id))
        });
    }

    /// Makes it a leak if `gate` is not freed by the end of the run.
    #[inline]
    pub fn track(self, gate: GateRef, noun: &'static str, site: Site) {
        self.with(|world| {
            if let Some(id) = world.objects.own(gate.identity) {
                let leak = Leak { noun, object: Some(id), made: world.current_use("create", site) };
                world.tracked +=
                    usize::from(world.gates[id.slot()].tracked.replace(leak).is_none());
            }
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
    #[inline]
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
        self.take_step(Some(gate.address), op, |world| {
            let (mut gate, outcome) = world.open_gate();
            let result = step(&mut gate);
            gate.finish(outcome);
            result
        })
    }
}

impl World {
    pub(super) fn create_gate(&mut self, slot: usize, word: u64) {
        let gate = self.gates.at_or_next(slot);
        gate.word = word;
        gate.clocks.iter_mut().for_each(Clock::clear);
        gate.waiting.clear();
        gate.queue.clear();
        gate.last_change = Default::default();
        gate.tracked = None;
    }

    /// Stops tracking a gate, and returns whether a thread still waits on it.
    pub(super) fn close_gate(&mut self, id: ObjectId) -> bool {
        let gate = &mut self.gates[id.slot()];
        self.tracked -= usize::from(gate.tracked.take().is_some());
        !gate.queue.is_empty() || gate.waiting.iter().any(|group| !group.1.is_empty())
    }

    /// Takes the current thread out of the queue that it gave up waiting in.
    pub(super) fn leave_queue(&mut self, slot: usize) {
        let current = self.current;
        self.threads[current.index()].queued = false;
        self.gates[slot].queue.retain(|&thread| thread != current);
    }

    #[inline]
    fn open_gate(&mut self) -> (Gate<'_>, Outcome) {
        let thread = &self.threads[self.current.index()];
        let (action, slot) = (thread.op.action, thread.op.object.map_or(0, ObjectId::slot));
        let word = self.gates[slot].word;
        let mut outcome = self.outcome(action.access, word, word);
        let mut changed = false;
        let timed_out = match action.until {
            Until::Woken if thread.queued => {
                self.leave_queue(slot);
                changed = true;
                true
            }
            Until::Woken => {
                outcome.source = thread.woken_by;
                false
            }
            until => !until.holds_for(word),
        };
        (Gate { world: self, slot, timed_out, changed, detail: None }, outcome)
    }
}

impl Gate<'_> {
    #[inline]
    fn finish(self, mut outcome: Outcome) {
        let Self { world, slot, timed_out, changed, detail } = self;
        let stamp = world.memory.stamp(world.current);
        let action = world.threads[world.current.index()].op.action;
        let gate = &mut world.gates[slot];
        let (changed_at, changed_by) = gate.last_change;
        outcome.after = gate.word;
        if outcome.access == Access::Write && !changed {
            outcome.access = Access::Read;
        }
        if changed {
            // Steps that commute leave the same mark in any order.
            let earlier = if action.access.commutes() { changed_by } else { 0 };
            gate.last_change = (world.steps, earlier.wrapping_add(stamp.bits()));
        }
        if !action.access.commutes() {
            world.note_behaviour(stamp, changed_by);
        }
        // Counts of references and locks go up and down in loops that get nowhere.
        let counts = matches!(action.access, Access::Commute | Access::CountDown);
        if outcome.after != outcome.before && action.hold == Hold::Neither && !counts {
            world.progress.advance(world.steps);
        }
        world.record(|world| {
            let thread = &world.threads[world.current.index()];
            let waker = if action.until == Until::Woken { outcome.source } else { changed_at };
            let waited = (thread.was_blocked && !timed_out).then_some(waker);
            What::Step { op: thread.op, outcome, timed_out, waited }
        });
        if let Some(detail) = detail {
            world.record(|_| What::Detail(detail));
        }
        world.stepped(outcome);
    }
}
