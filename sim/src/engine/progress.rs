//! Tells spinning from working: for a fair default schedule, for passing time, and for livelocks.

use super::world::{World, scramble};
use super::{Access, Cause, Fault, StepId, ThreadId};

/// After so many steps in which nothing changed, a thread starts to take turns with the others.
const SLICE: u32 = 32;
/// After so many, for every runnable thread, time passes as it would if they had blocked.
const SPINNING: u32 = 128;
/// The same if stalls are off, when time must not pass early.
const SURELY_SPINNING: u32 = 4096;
/// After so many for the whole run, the chooser is overruled for half of the time.
const UNFAIR: u32 = 4096;
/// After so many steps of any kind, time passes for threads that wait by working.
const BUSY: u32 = 100_000;
/// How often the limits are looked at.
const CHECK_EVERY: u32 = 1024;

/// The latest step at which each of several things happened.
#[derive(Default)]
pub(super) struct Progress {
    /// Something changed that a thread could be waiting for.
    changed: StepId,
    /// That, or time passed.
    stirred: StepId,
    time_passed: StepId,
    hinted: StepId,
    clock_read: StepId,
    pub next_check: StepId,
    pub tired: bool,
    /// The current thread has stalled before its announced step, and so lost its turn.
    pub late: bool,
}

impl Progress {
    #[inline]
    pub fn advance(&mut self, step: StepId) {
        (self.changed, self.stirred) = (step, step);
    }

    pub fn pass_time(&mut self, step: StepId) {
        (self.time_passed, self.stirred) = (step, step);
    }

    pub fn watches_clock(&self) -> bool {
        self.clock_read > self.time_passed
    }
}

impl World {
    /// Takes note of the step that the current thread announces.
    #[inline]
    pub(super) fn watch_progress(&mut self, access: Access) {
        let (progress, step) = (&mut self.progress, self.steps + 1);
        let thread = &mut self.threads[self.current.index()];
        thread.idle = if thread.latest > progress.stirred { thread.idle + 1 } else { 0 };
        thread.latest = step;
        progress.late = false;
        progress.tired = access == Access::Hint && thread.idle < 2 * SLICE;
        if thread.idle >= SLICE || thread.announced >= UNFAIR {
            // Turns of irregular length cannot fall into step with a loop, and so always end while
            // it holds a lock.
            let rarity = if thread.idle >= SLICE { 8 } else { 1024 };
            progress.tired |= scramble(thread.announced.into()) & (rarity - 1) == 0;
        }
        match access {
            Access::Hint => progress.hinted = step,
            Access::Clock => progress.clock_read = step,
            _ => {}
        }
        if self.steps >= progress.next_check {
            self.check_limits();
        }
    }

    #[inline]
    pub(super) fn default_next(&self) -> Option<ThreadId> {
        if !(self.progress.tired || self.progress.late) && self.runnable.contains(self.current) {
            Some(self.current)
        } else if self.progress.tired && self.waits_for_time() {
            None
        } else {
            self.runnable.next_after(self.current)
        }
    }

    /// Whether the default answers are given now, whatever the chooser would say. The stretches
    /// double in length, so that in the end every thread gets its turn in one.
    #[inline]
    pub(super) fn enforces_fairness(&self) -> bool {
        let idle = self.steps - self.progress.stirred;
        idle >= UNFAIR && !self.rules.exact && idle >> (idle.ilog2() - 1) & 1 == 0
    }

    fn waits_for_time(&self) -> bool {
        let (progress, stalls) = (&self.progress, self.rules.allows(Fault::Stall));
        if !(self.timers.has_deadlines() || self.timers.has_stalls() || progress.watches_clock()) {
            return false;
        }
        let spins = |thread: ThreadId| {
            let thread = &self.threads[thread.index()];
            let enough = if stalls { SPINNING } else { SURELY_SPINNING };
            thread.latest > progress.stirred && thread.idle >= enough
        };
        let polls = progress.hinted.max(progress.clock_read) + SLICE > self.steps;
        let is_busy = self.steps - progress.time_passed >= BUSY && (stalls || polls);
        is_busy || self.runnable.iter().all(spins)
    }

    #[cold]
    fn check_limits(&mut self) {
        self.pulse.reach_step(self.steps);
        self.progress.next_check = self.steps.saturating_add(CHECK_EVERY);
        if !self.is_live() {
            self.hurry_teardown();
        } else if self.is_livelocked() {
            self.fail(Cause::Livelock { threads: self.pending(), since: self.progress.changed });
        } else if self.steps >= self.rules.max_steps.min(i32::MAX as u32 / 4) {
            self.discarded |= self.rules.discards_long_runs && self.panics.unclaimed().is_none();
            self.fail(Cause::StepLimit);
        } else {
            self.progress.next_check = self.progress.next_check.min(self.rules.max_steps);
        }
    }

    fn is_livelocked(&self) -> bool {
        let Progress { changed, hinted, time_passed, clock_read, .. } = self.progress;
        // Without a hint or a sleep, a loop that only reads may well be a long computation.
        let factor = if hinted.max(time_passed) > changed { 1 } else { 16 };
        let patience = u64::from(self.rules.patience) * factor + 1024 * self.alive as u64;
        let may_end_in_time =
            || clock_read > changed || self.timers.has_deadline_from(changed + SLICE);
        u64::from(self.steps - changed) >= patience && !may_end_in_time()
    }
}
