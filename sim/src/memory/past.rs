//! Takes back a run's latest steps, so that the next run need not work out the earlier ones again.
//!
//! That run *catches up*. It builds the histories anew, since addresses differ from run to run, and
//! finds the clocks, the cells and the SeqCst order already as they will be at the last kept step.

use super::cell::Cell;
use super::history::Slot;
use super::{Clock, Memory, Request, Stamp};
use crate::terms::{StepId, ThreadId, Trail};
use std::mem::swap;

/// A run that saves more than this of one kind keeps no past.
const MOST_SAVED: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Past {
    pub is_kept: bool,
    pub is_catching_up: bool,
    /// Each view has three slots. Those of empty clocks are left out.
    views: Trail<Clock>,
    cells: Trail<Cell>,
    /// The uses of atomics as plain data.
    plain: Trail<Cell>,
    /// The write that each step on an atomic used.
    sources: Trail<(Slot, Stamp)>,
}

impl Past {
    pub fn clear(&mut self) {
        self.views.clear();
        self.cells.clear();
        self.plain.clear();
        self.sources.clear();
    }

    pub fn save_cell(&mut self, step: StepId, slot: usize, cell: &Cell) {
        self.cells.save(step, slot).copy_from(cell);
        self.is_kept &= self.cells.len() < MOST_SAVED;
    }

    pub fn save_plain_uses(&mut self, step: StepId, slot: usize, uses: &Cell) {
        self.plain.save(step, slot).copy_from(uses);
        self.is_kept &= self.plain.len() < MOST_SAVED;
    }

    #[inline]
    pub fn save_source(&mut self, step: StepId, slot: usize, write: Slot, by: Stamp) {
        *self.sources.save(step, slot) = (write, by);
        self.is_kept &= (step as usize) < MOST_SAVED;
    }
}

impl Memory {
    /// Whether the run can be rewound to any of its steps.
    #[inline(always)]
    pub fn keeps_past(&self) -> bool {
        self.past.is_kept
    }

    #[inline(always)]
    pub fn is_catching_up(&self) -> bool {
        self.past.is_catching_up
    }

    /// Comes before each `step` that is not by the same `thread` as the last, or may be rewound to.
    #[inline]
    pub fn save_view(&mut self, step: StepId, thread: ThreadId) {
        let view = &self.views[thread.index()];
        for (part, clock) in [(2, &view.glimpsed), (1, &view.fenced), (0, &view.clock)] {
            if !clock.is_empty() {
                self.past.views.save(step, 3 * thread.index() + part).copy_from(clock);
            }
        }
        self.check_length(step);
    }

    /// Stops keeping the past if `step` makes it too long.
    #[inline]
    pub fn check_length(&mut self, step: StepId) {
        self.past.is_kept &= (step as usize) < MOST_SAVED;
    }

    /// Begins a run that catches up with the first `kept` steps of the last one.
    pub fn rewind(&mut self, kept: StepId) {
        let Self { past, views, atomics, cells, .. } = self;
        past.views.undo(kept, |slot, clock| {
            let view = &mut views[slot / 3];
            match slot % 3 {
                0 => {
                    view.clock.copy_from(clock);
                    view.fenced.clear();
                    view.glimpsed.clear();
                }
                1 => view.fenced.copy_from(clock),
                _ => view.glimpsed.copy_from(clock),
            }
        });
        past.cells.undo(kept, |slot, cell| swap(&mut cells[slot], cell));
        past.plain.undo(kept, |slot, uses| swap(&mut atomics[slot].plain, uses));
        past.sources.undo(kept, |slot, &mut (write, by)| atomics[slot].get_mut(write).forget(by));
        past.is_catching_up = true;
        self.graph.rewind(kept);
        self.clear_tables();
    }

    /// The run is where the last one was rewound to.
    pub fn catch_up(&mut self) {
        self.past.is_catching_up = false;
    }

    /// The run has gone another way, so the clocks mean nothing. All steps use the newest write.
    pub fn give_up_catching_up(&mut self) {
        (self.past.is_catching_up, self.past.is_kept) = (false, false);
        (self.weak, self.exact) = (false, false);
    }

    /// [`perform`](Self::perform), while catching up. Returns the value found.
    #[inline(always)]
    pub fn repeat(
        &mut self,
        slot: usize,
        request: Request,
        age: u32,
        update: impl FnOnce(u64) -> u64,
    ) -> u64 {
        let history = &mut self.atomics[slot];
        let used = history.slot(age);
        let before = history.get_mut(used).value;
        if request.writes_over(before) {
            let (_, [_, write]) = history.insert(used, request.reads(), true);
            write.value = update(before);
        }
        before
    }
}
