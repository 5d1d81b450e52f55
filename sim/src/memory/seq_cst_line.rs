//! The SeqCst order, fixed to the order of execution. This is cheap and allows nothing that the
//! model forbids, but it misses the few outcomes that need the two orders to differ.

use super::history::Write;
use super::{Clock, Stamp};
use crate::terms::{Recycled, StepId};

/// How many fences are told apart. A thread that knows none of them is held to the oldest.
const KEPT: usize = 32;

/// A SeqCst fence.
#[derive(Default)]
pub struct Fence {
    by: Stamp,
    step: StepId,
    /// All that happens before this fence or an earlier one.
    known: Clock,
}

impl Fence {
    /// Whether a step that happens after this fence must not use a write older than `write`.
    #[inline]
    pub fn covers(&self, write: &Write) -> bool {
        (write.seq_cst && write.step() < self.step) || write.is_seen_by(&self.known)
    }
}

#[derive(Default)]
pub struct Line {
    /// A ring: fence number `n` is at `n % KEPT`.
    fences: Recycled<Fence>,
    count: usize,
    known: Clock,
}

impl Line {
    #[inline]
    pub fn reset(&mut self) {
        self.fences.clear();
        self.count = 0;
        self.known.clear();
    }

    pub fn fence(&mut self, clock: &Clock, step: StepId) {
        self.known.join(clock);
        let fence = self.fences.at_or_next(self.count % KEPT);
        (fence.by, fence.step) = (clock.stamp(), step);
        fence.known.copy_from(&self.known);
        self.count += 1;
    }

    /// The latest fence that happens before `clock`, or a later one.
    #[inline]
    pub fn fence_before(&self, clock: &Clock) -> Option<&Fence> {
        let oldest = self.count.saturating_sub(KEPT);
        let fits = |&n: &usize| clock.knows(self.fences[n % KEPT].by) || (n == oldest && n > 0);
        (oldest..self.count).rfind(fits).map(|n| &self.fences[n % KEPT])
    }

    /// Whether the next SeqCst step must not use a write older than `write`.
    #[inline]
    pub fn precedes_next(&self, write: &Write) -> bool {
        write.seq_cst || (self.count > 0 && self.known.knows(write.by))
    }
}
