//! Lets a thread run on without a question at every step.

use super::{Op, StepId};
use std::cell::Cell;

/// Which steps a lease is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cover {
    #[default]
    All,
    /// Those on lines where the chooser has already let the thread go on, in this turn.
    Repeats,
}

/// The chooser's answer in advance: the running thread takes the next step, and does not stall.
#[derive(Default)]
pub(super) struct Lease {
    /// Set by the chooser, which has only a shared borrow.
    pub until: Cell<StepId>,
    pub cover: Cell<Cover>,
    /// Changes with the running thread, and whenever that gets a new rival.
    turn: u32,
    /// The lines that have passed, each with its turn. One may push another out.
    passed: [(u32, u32); 32],
}

impl Lease {
    #[inline(always)]
    pub fn covers(&self, steps: StepId, op: &Op) -> bool {
        let has_passed = |line| self.passed[place(line)] == (line, self.turn);
        steps < self.until.get() && (self.cover.get() == Cover::All || has_passed(op.line_hash()))
    }

    /// Takes note that `op` was picked, and cuts the lease off at `limit`.
    #[inline]
    pub fn confirm(&mut self, op: &Op, begins_turn: bool, limit: StepId) {
        self.turn = self.turn.wrapping_add(begins_turn.into());
        *self.until.get_mut() = limit.min(self.until.get());
        if self.cover.get() == Cover::Repeats {
            self.passed[place(op.line_hash())] = (op.line_hash(), self.turn);
        }
    }

    /// What the chooser said no longer holds.
    #[inline]
    pub fn end(&mut self) {
        (*self.until.get_mut(), self.turn) = (0, self.turn.wrapping_add(1));
    }
}

fn place(line: u32) -> usize {
    (line >> 27) as usize
}
