//! The writes to one atomic, in modification order.

use super::cell::Cell;
use super::{Clock, Stamp};
use crate::engine::{Recycled, StepId, ThreadSet, Use};
use std::collections::VecDeque;

/// How many writes stay readable unless the model is exact.
const KEPT: usize = 32;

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
    pub released: Clock,
    /// Each thread's first read of it.
    reads: Vec<Stamp>,
    readers: ThreadSet,
}

impl Write {
    #[inline]
    pub fn step(&self) -> StepId {
        self.made.map_or(0, |made| made.step)
    }

    #[inline]
    pub fn note_read(&mut self, by: Stamp) {
        if self.readers.insert(by.thread) {
            self.reads.push(by);
        }
    }

    /// Whether the write, or a read of it, happens before `clock`. That hides all earlier writes.
    #[inline]
    pub fn is_seen_by(&self, clock: &Clock) -> bool {
        clock.knows(self.by) || self.reads.iter().any(|&read| clock.knows(read))
    }
}

#[derive(Default)]
pub struct History {
    /// A write keeps its slot here, wherever later ones land.
    slots: Recycled<Write>,
    /// The slots, newest first, so that a write's index here is its age.
    order: VecDeque<u32>,
    /// How many writes are not taken. The newest never is.
    untaken: usize,
    /// Uses of the atomic as plain data.
    pub plain: Cell,
}

impl History {
    pub fn reset(&mut self, value: u64) {
        self.slots.clear();
        self.order.clear();
        self.untaken = 0;
        self.plain.clear();
        let (_, write) = self.insert(0, true);
        (write.value, write.by, write.made, write.seq_cst) = (value, Stamp::default(), None, false);
        write.released.clear();
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.order.len()
    }

    /// Whether a write could land anywhere but last.
    #[inline]
    pub fn has_gaps(&self) -> bool {
        self.untaken > 1
    }

    #[inline]
    pub fn slot(&self, age: u32) -> u32 {
        self.order[age as usize]
    }

    #[inline]
    pub fn get(&self, age: u32) -> &Write {
        &self.slots[self.slot(age) as usize]
    }

    #[inline]
    pub fn get_mut(&mut self, age: u32) -> &mut Write {
        &mut self.slots[self.order[age as usize] as usize]
    }

    /// Newest first.
    #[inline]
    pub fn writes(&self) -> impl Iterator<Item = &Write> {
        self.order.iter().map(|&slot| &self.slots[slot as usize])
    }

    /// The slots, oldest first.
    pub fn slots_in_order(&self) -> impl Iterator<Item = u32> {
        self.order.iter().rev().copied()
    }

    #[inline]
    pub fn take(&mut self, age: u32) {
        self.get_mut(age).taken = true;
        self.untaken -= 1;
    }

    /// Makes room for a write straight after the one of `age`, and returns both. The caller fills
    /// in the new one.
    #[inline]
    pub fn insert(&mut self, age: u32, keep_all: bool) -> (Option<&Write>, &mut Write) {
        let previous = self.order.get(age as usize).copied();
        let is_full = !keep_all && self.len() > KEPT && age as usize + 1 < self.len();
        let slot = if is_full && let Some(oldest) = self.order.pop_back() {
            self.untaken -= usize::from(!self.slots[oldest as usize].taken);
            oldest
        } else {
            self.slots.grow();
            self.slots.len() as u32 - 1
        };
        match age {
            0 => self.order.push_front(slot),
            _ => self.order.insert(age as usize, slot),
        }
        self.untaken += 1;
        let (previous, write) = match previous {
            Some(previous) => {
                let both = self.slots.get_disjoint_mut([previous as usize, slot as usize]);
                let [previous, write] = both.expect("the write that is followed is kept");
                (Some(&*previous), write)
            }
            None => (None, &mut self.slots[slot as usize]),
        };
        write.taken = false;
        write.reads.clear();
        write.readers.clear();
        (previous, write)
    }
}
