//! The writes to one atomic, in modification order.

use super::cell::Cell;
use super::{Clock, Released, Stamp};
use crate::terms::{Recycled, StepId, Use};

/// How many writes stay readable unless the model is exact.
const KEPT: usize = 32;

/// Where a write is stored. It stays there, wherever later ones land.
pub type Slot = u32;

const NOWHERE: Slot = Slot::MAX;

#[derive(Default)]
pub struct Write {
    pub value: u64,
    pub by: Stamp,
    /// The step that made it, unless it is the initial value.
    pub made: Option<Use>,
    pub seq_cst: bool,
    /// Whether a read-modify-write has read it. Nothing can come between the two.
    pub taken: bool,
    /// What a reader acquires.
    pub released: Released,
    /// Each thread's first read of it, by thread.
    pub reads: Vec<Stamp>,
    older: Slot,
    newer: Slot,
}

impl Write {
    #[inline(always)]
    pub fn step(&self) -> StepId {
        self.made.as_ref().map_or(0, |made| made.step)
    }

    #[inline(always)]
    pub fn note_read(&mut self, by: Stamp) {
        // A thread's own write says as much as any read of it.
        if by.thread != self.by.thread && self.by.time > 0 {
            self.note_foreign_read(by);
        }
    }

    fn note_foreign_read(&mut self, by: Stamp) {
        if let Err(place) = self.reads.binary_search_by_key(&by.thread, |read| read.thread) {
            self.reads.insert(place, by);
        }
    }

    /// Takes back its use by the step `by`.
    #[inline]
    pub fn forget(&mut self, by: Stamp) {
        self.released.doubt();
        if let Some(place) = self.reads.iter().position(|&read| read == by) {
            self.reads.remove(place);
        }
    }

    /// Whether the write, or a read of it, happens before `clock`. That hides all earlier writes.
    #[inline]
    pub fn is_seen_by(&self, clock: &Clock) -> bool {
        clock.knows(self.by) || self.reads.iter().any(|&read| clock.knows(read))
    }
}

/// A list that is linked both ways. A write's *age* is the number of newer ones.
#[derive(Default)]
pub struct History {
    slots: Recycled<Write>,
    newest: Slot,
    oldest: Slot,
    /// How many writes are not taken. The newest never is.
    untaken: usize,
    /// Uses of the atomic as plain data.
    pub plain: Cell,
}

impl History {
    /// Leaves `plain` as it is.
    #[inline]
    pub fn reset(&mut self, value: u64) {
        (self.newest, self.oldest, self.untaken) = (0, 0, 1);
        self.slots.clear();
        let write = self.slots.grow();
        (write.value, write.by, write.made) = (value, Stamp::default(), None);
        (write.seq_cst, write.taken, write.older, write.newer) = (false, false, NOWHERE, NOWHERE);
        write.released.clear();
        write.reads.clear();
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Whether a write could land anywhere but last.
    #[inline(always)]
    pub fn has_gaps(&self) -> bool {
        self.untaken > 1
    }

    #[inline(always)]
    pub fn slot(&self, age: u32) -> Slot {
        (0..age).fold(self.newest, |slot, _| self.slots[slot as usize].older)
    }

    #[inline(always)]
    pub fn newest(&self) -> &Write {
        &self.slots[self.newest as usize]
    }

    #[inline(always)]
    pub fn get_mut(&mut self, slot: Slot) -> &mut Write {
        &mut self.slots[slot as usize]
    }

    /// The write of `step`, if all are kept. They are then stored in the order of their steps.
    pub fn made_by(&self, step: StepId) -> Option<&Write> {
        self.slots.get(self.slots.binary_search_by_key(&step, Write::step).ok()?)
    }

    /// Newest first.
    #[inline]
    pub fn writes(&self) -> impl Iterator<Item = &Write> {
        std::iter::successors(Some(self.newest()), |write| self.slots.get(write.older as usize))
    }

    /// Oldest first.
    pub fn slots_in_order(&self) -> impl Iterator<Item = Slot> {
        let newer =
            |&slot: &Slot| Some(self.slots[slot as usize].newer).filter(|&it| it != NOWHERE);
        std::iter::successors(Some(self.oldest), newer)
    }

    /// Makes room for a write straight after the one in `after`, which it `takes` or not. Returns
    /// that one, and the new one, which holds what its slot last did.
    #[inline(always)]
    pub fn insert(&mut self, after: Slot, takes: bool, keep_all: bool) -> (Slot, [&mut Write; 2]) {
        let slot = if self.len() > KEPT && !keep_all && after != self.oldest {
            self.drop_oldest()
        } else {
            self.slots.grow();
            self.len() as Slot - 1
        };
        self.untaken += usize::from(!takes);
        let newer = self.slots[after as usize].newer;
        match self.slots.get_mut(newer as usize) {
            Some(newer) => newer.older = slot,
            None => self.newest = slot,
        }
        let Ok([source, write]) = self.slots.get_disjoint_mut([after as usize, slot as usize])
        else {
            unreachable!("the write that is followed is kept")
        };
        (source.newer, source.taken) = (slot, takes);
        (write.older, write.newer, write.taken) = (after, newer, false);
        (slot, [source, write])
    }

    #[inline(always)]
    fn drop_oldest(&mut self) -> Slot {
        let Write { newer, taken, .. } = self.slots[self.oldest as usize];
        self.untaken -= usize::from(!taken);
        self.slots[newer as usize].older = NOWHERE;
        std::mem::replace(&mut self.oldest, newer)
    }
}
