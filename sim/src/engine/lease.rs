//! Lets a thread run on without a question at every step.

use super::world::World;
use super::{Op, StepId, ThreadId};
use std::cell::Cell;

/// Which steps a lease is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cover {
    #[default]
    All,
    /// Those on lines for which the chooser has offered it since it began.
    Repeats,
    /// Under exact rules, those that have no choice of writes. Each is still reported.
    Reported,
    /// All, under exact rules. They are not reported, and no step after them may use an older write.
    Unreported,
}

/// The chooser's answer in advance: the running thread takes the next step, and does not stall.
#[derive(Default)]
pub(super) struct Lease {
    /// What the chooser, which has only a shared borrow, offers with the answer that it is giving.
    pub offer: Cell<Option<(StepId, Cover)>>,
    until: StepId,
    pub hurries_bookkeeping: bool,
    /// Until when that holds. It does not depend on who the rivals are.
    hurries_until: StepId,
    /// Until when a lease on reported steps holds.
    pub reported_until: StepId,
    cover: Cover,
    /// Counts the leases that have ended.
    turn: u32,
    /// The lines that have passed, each with its turn. One may push another out.
    passed: [(u32, u32); 32],
    /// Those of the first 64 threads that the chooser has passed over in this turn.
    rivals: u64,
}

impl Lease {
    #[inline(always)]
    pub fn covers(&self, steps: StepId, op: &Op) -> bool {
        let has_passed = |line| self.passed[place(line)] == (line, self.turn);
        (op.action.is_bookkeeping() && steps < self.hurries_until)
            || (steps < self.until && (self.cover == Cover::All || has_passed(op.line_hash())))
    }

    /// Ends the lease if one of the threads in `words` is a rival that the chooser has not seen.
    #[inline(always)]
    pub fn meet(&mut self, words: &[u64]) {
        if !matches!(words, [word] if word & !self.rivals == 0) {
            self.end();
        }
    }

    /// Has the next step asked about, whatever it is.
    #[inline(always)]
    pub fn revoke(&mut self) {
        self.hurries_until = 0;
        self.end();
    }

    #[inline(always)]
    fn end(&mut self) {
        (self.until, self.reported_until) = (0, 0);
        (self.rivals, self.turn) = (0, self.turn.wrapping_add(1));
    }
}

impl World {
    /// Takes up the chooser's offer, now that `next` has been picked.
    #[inline(always)]
    pub(super) fn renew_lease(&mut self, next: ThreadId) {
        if self.rules.exact {
            return self.renew_exact_lease();
        }
        let is_steady = self.is_live() && !self.is_observed();
        let (is_timed, lease) = (self.is_timed(), &mut self.lease);
        let hurries = lease.hurries_bookkeeping && is_steady && !is_timed;
        lease.hurries_until = if hurries { self.progress.next_check } else { 0 };
        if next != self.current || self.steps >= lease.until {
            lease.end();
        }
        if let Some((until, cover)) = lease.offer.take().filter(|_| is_steady) {
            (lease.until, lease.cover) = (until.min(self.progress.next_check), cover);
            let earlier = if cover == Cover::Repeats { lease.rivals } else { 0 };
            lease.rivals = earlier | self.runnable.words()[0];
            let line = self.threads[next.index()].op.line_hash();
            lease.passed[place(line)] = (line, lease.turn);
        }
    }

    #[inline(always)]
    fn renew_exact_lease(&mut self) {
        let is_steady = self.is_live() && !self.rules.trace && !self.memory.is_catching_up();
        let lease = &mut self.lease;
        (lease.until, lease.reported_until, lease.cover) = (0, 0, Cover::All);
        match lease.offer.take().filter(|_| is_steady) {
            Some((until, Cover::Reported)) => {
                lease.reported_until = until.min(self.progress.next_check)
            }
            Some((until, Cover::Unreported)) => lease.until = until.min(self.progress.next_check),
            _ => {}
        }
    }
}

fn place(line: u32) -> usize {
    (line >> 27) as usize
}
