//! Which timers and waits are armed, and for when. Times are nanoseconds since the clock's origin.
//!
//! Disarming leaves its entry in the heap, where it is skipped or swept out later. So arming and
//! disarming, which is all that most timers ever see, take constant time on average.

use crate::Outcome;
use crate::event::Watch;
use crate::object::Object;
use replait::sync::Arc;
use slotmap::SlotMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem;

/// The heap is swept when it has this many entries for each pending arming, plus [`SWEEP_FLOOR`].
const SWEEP_RATIO: usize = 4;
const SWEEP_FLOOR: usize = 64;

slotmap::new_key_type! {
    /// Names the slot of a timer or wait. It names nothing once that is closed.
    pub(crate) struct Key;
}

/// Names one arming of a slot. It names nothing once that has expired or been withdrawn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Arming {
    serial: u64,
    key: Key,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Plan {
    pub(super) due: u64,
    pub(super) period: u64,
    pub(super) window: u64,
}

impl Plan {
    pub(super) fn deadline(self) -> u64 {
        self.due.saturating_add(self.window)
    }

    /// The first tick after `now`, if there is a period.
    fn following(self, now: u64) -> Option<Self> {
        let ticks = (now - self.due).checked_div(self.period)? + 1;
        Some(Self { due: self.due.saturating_add(ticks.saturating_mul(self.period)), ..self })
    }
}

#[derive(Default)]
pub(super) struct Slot {
    pub(super) object: Option<Arc<Object>>,
    pub(super) is_set: bool,
    /// The serial of the arming that has yet to expire, or 0.
    pending: u64,
    plan: Plan,
    watch: Option<Watch>,
}

/// What a slot held before it was disarmed. Drop it outside the clock's lock.
#[derive(Default)]
pub(crate) struct Withdrawn {
    pub(crate) was_pending: bool,
    _watch: Option<Watch>,
}

#[derive(Default)]
pub(super) struct Agenda {
    pub(super) slots: SlotMap<Key, Slot>,
    deadlines: BinaryHeap<Reverse<(u64, Arming)>>,
    pending: usize,
    armings: u64,
}

impl Agenda {
    pub(super) fn disarm(&mut self, key: Key) -> Withdrawn {
        let Some(slot) = self.slots.get_mut(key) else { return Withdrawn::default() };
        let was_pending = mem::take(&mut slot.pending) != 0;
        slot.is_set = false;
        self.pending -= usize::from(was_pending);
        if self.pending == 0 {
            self.deadlines.clear();
        }
        Withdrawn { was_pending, _watch: slot.watch.take() }
    }

    /// Arms an open slot that is disarmed.
    pub(super) fn arm(&mut self, key: Key, plan: Option<Plan>, watch: Option<Watch>) -> Arming {
        self.armings += 1;
        self.pending += 1;
        let arming = Arming { serial: self.armings, key };
        let slot = &mut self.slots[key];
        (slot.pending, slot.is_set, slot.watch) = (arming.serial, true, watch);
        if let Some(plan) = plan {
            self.enter(arming, plan);
        }
        arming
    }

    fn enter(&mut self, arming: Arming, plan: Plan) {
        if self.deadlines.len() > SWEEP_RATIO * self.pending + SWEEP_FLOOR {
            self.deadlines.retain(|&Reverse((_, arming))| is_pending(&self.slots, arming));
        }
        self.slots[arming.key].plan = plan;
        self.deadlines.push(Reverse((plan.deadline(), arming)));
    }

    /// Ends `arming` with a call, if it is still pending, and says whether a call was queued.
    pub(super) fn finish(&mut self, arming: Arming, outcome: Outcome) -> bool {
        is_pending(&self.slots, arming) && {
            self.slots[arming.key].pending = 0;
            self.pending -= 1;
            self.call(arming.key, outcome)
        }
    }

    fn call(&self, key: Key, outcome: Outcome) -> bool {
        let slot = &self.slots[key];
        let outcome = slot.watch.is_some().then_some(outcome);
        slot.object.as_ref().is_some_and(|object| Object::submit(object, outcome).is_ok())
    }

    /// Queues calls in order of deadline for as long as they are due. Returns the next deadline.
    pub(super) fn expire(&mut self, now: u64) -> Option<u64> {
        while let Some(&Reverse((deadline, arming))) = self.deadlines.peek() {
            let plan = is_pending(&self.slots, arming).then(|| self.slots[arming.key].plan);
            if plan.is_some_and(|plan| plan.due > now) {
                return Some(deadline);
            }
            self.deadlines.pop();
            if let Some(next) = plan.and_then(|plan| plan.following(now)) {
                self.call(arming.key, Outcome::TimedOut);
                self.enter(arming, next);
            } else {
                self.finish(arming, Outcome::TimedOut);
            }
        }
        None
    }
}

fn is_pending(slots: &SlotMap<Key, Slot>, arming: Arming) -> bool {
    slots.get(arming.key).is_some_and(|slot| slot.pending == arming.serial)
}
