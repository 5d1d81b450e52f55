//! Which timers and waits are armed, and for when. Times are nanoseconds since the clock's origin.
//!
//! Arming only writes the slot and notes its key. The noted slots are sorted into a heap when the
//! clock next wakes, and an entry there whose arming is over is skipped or swept out. So arming and
//! disarming, which is all that most timers ever see, take constant time.

use crate::Outcome;
use crate::event::Watch;
use crate::object::Object;
use replait::sync::Arc;
use slotmap::SlotMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem;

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
    #[inline]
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
    /// Whether the key is among the agenda's unsorted ones.
    is_noted: bool,
    plan: Plan,
    /// Boxed so that a slot fits a cache line.
    watch: Option<Box<Watch>>,
}

/// What a slot held before it was disarmed. Drop it outside the clock's lock.
#[derive(Default)]
pub(crate) struct Withdrawn {
    pub(crate) was_pending: bool,
    _watch: Option<Box<Watch>>,
}

#[derive(Default)]
pub(super) struct Agenda {
    pub(super) slots: SlotMap<Key, Slot>,
    unsorted: Vec<Key>,
    deadlines: BinaryHeap<Reverse<(u64, Arming)>>,
    armings: u64,
}

impl Agenda {
    #[inline]
    pub(super) fn disarm(&mut self, key: Key) -> Withdrawn {
        let Some(slot) = self.slots.get_mut(key) else { return Withdrawn::default() };
        slot.is_set = false;
        Withdrawn { was_pending: mem::take(&mut slot.pending) != 0, _watch: slot.watch.take() }
    }

    /// Replaces whatever an open slot is armed with.
    #[inline(always)]
    pub(super) fn arm(
        &mut self,
        key: Key,
        plan: Plan,
        watch: Option<Box<Watch>>,
    ) -> (Arming, Withdrawn) {
        self.armings += 1;
        let slot = &mut self.slots[key];
        (slot.is_set, slot.plan) = (true, plan);
        if !mem::replace(&mut slot.is_noted, true) {
            self.unsorted.push(key);
        }
        let was_pending = mem::replace(&mut slot.pending, self.armings) != 0;
        let withdrawn = Withdrawn { was_pending, _watch: mem::replace(&mut slot.watch, watch) };
        (Arming { serial: self.armings, key }, withdrawn)
    }

    /// Closes a slot. Drop the result outside the clock's lock.
    pub(super) fn remove(&mut self, key: Key) -> Option<Slot> {
        let slot = self.slots.remove(key);
        if self.is_mostly_stale(self.unsorted.len()) {
            self.unsorted.retain(|&key| self.slots.contains_key(key));
        }
        slot
    }

    /// A slot accounts for one entry at most, so sweeping this many takes out half of them.
    fn is_mostly_stale(&self, entries: usize) -> bool {
        entries > 2 * self.slots.len()
    }

    fn sort(&mut self) {
        self.deadlines.extend(self.unsorted.drain(..).filter_map(|key| {
            let slot = self.slots.get_mut(key)?;
            slot.is_noted = false;
            let arming = Arming { serial: slot.pending, key };
            (slot.pending != 0).then(|| Reverse((slot.plan.deadline(), arming)))
        }));
        if self.is_mostly_stale(self.deadlines.len()) {
            self.deadlines.retain(|&Reverse((_, arming))| is_pending(&self.slots, arming));
        }
    }

    /// Ends `arming` with a call, if it is still pending, and says whether a call was queued.
    pub(super) fn finish(&mut self, arming: Arming, outcome: Outcome) -> bool {
        is_pending(&self.slots, arming) && {
            self.slots[arming.key].pending = 0;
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
        self.sort();
        while let Some(&Reverse((deadline, arming))) = self.deadlines.peek() {
            let plan = is_pending(&self.slots, arming).then(|| self.slots[arming.key].plan);
            if plan.is_some_and(|plan| plan.due > now) {
                return Some(deadline);
            }
            self.deadlines.pop();
            if let Some(next) = plan.and_then(|plan| plan.following(now)) {
                self.call(arming.key, Outcome::TimedOut);
                self.slots[arming.key].plan = next;
                self.deadlines.push(Reverse((next.deadline(), arming)));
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
