//! Tells spinning from working: for a fair default schedule, for passing time, and for livelocks.

use super::world::{World, scramble};
use super::{Access, Cause, EXACT_STEPS, Fault, Rules, StepId, ThreadId};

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
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    /// Something changed that a thread could be waiting for.
    changed: StepId,
    /// That, or time passed.
    stirred: StepId,
    time_passed: StepId,
    hinted: StepId,
    clock_read: StepId,
    /// The clock was read again, with nothing stirring in between.
    clock_polled: StepId,
    pub next_check: StepId,
    pub tired: bool,
    /// The current thread has stalled before its announced step, and so lost its turn.
    pub late: bool,
}

impl Progress {
    pub fn new(rules: &Rules) -> Self {
        Self { next_check: CHECK_EVERY.min(rules.max_steps), ..Self::default() }
    }

    #[inline(always)]
    pub fn advance(&mut self, step: StepId) {
        (self.changed, self.stirred) = (step, step);
    }

    pub fn pass_time(&mut self, step: StepId) {
        (self.time_passed, self.stirred) = (step, step);
    }

    pub fn watches_clock(&self) -> bool {
        self.clock_read > self.time_passed
    }

    /// Whether a thread seems to wait for a deadline that only it knows.
    #[inline(always)]
    pub fn polls_clock(&self) -> bool {
        self.clock_polled > self.time_passed
    }
}

/// How one thread is getting on.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    /// How many steps it has taken since the run last moved on, as of step `latest`.
    pub idle: u32,
    latest: StepId,
    /// After how many more steps it tires, whatever they do.
    stamina: u32,
}

impl Default for Pace {
    #[inline(always)]
    fn default() -> Self {
        Self { idle: 0, latest: 0, stamina: UNFAIR }
    }
}

impl Progress {
    /// Whether a thread's next step could tire it without being a hint.
    #[inline(always)]
    pub fn may_tire(&self, pace: &Pace) -> bool {
        pace.stamina == 1 || (pace.latest > self.stirred && pace.idle + 1 >= SLICE)
    }

    /// Works out whether the thread that has just announced its `nth` step is tired.
    #[inline(always)]
    pub fn judge(&mut self, pace: &mut Pace, access: Access, nth: u32) {
        self.late = false;
        self.tired = access == Access::Hint && pace.idle < 2 * SLICE;
        if pace.idle >= SLICE || pace.stamina == 0 {
            // Turns of irregular length cannot fall into step with a loop, and so always end while
            // it holds a lock.
            let noise = scramble(nth.into()) as u32;
            self.tired |= pace.stamina == 0 || noise.is_multiple_of(8);
            if pace.stamina == 0 {
                pace.stamina = 1 + noise % 2048;
            }
        }
    }

    /// Takes note that a thread announces `step`.
    #[inline(always)]
    pub fn watch(&mut self, pace: &mut Pace, access: Access, step: StepId) {
        pace.idle = if pace.latest > self.stirred { pace.idle + 1 } else { 0 };
        (pace.latest, pace.stamina) = (step, pace.stamina - 1);
        match access {
            Access::Hint => self.hinted = step,
            Access::Clock => {
                if self.clock_read > self.stirred {
                    self.clock_polled = step;
                }
                self.clock_read = step;
            }
            _ => {}
        }
    }
}

impl World {
    #[inline(always)]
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

    #[cold]
    fn waits_for_time(&self) -> bool {
        let (progress, stalls) = (&self.progress, self.rules.allows(Fault::Stall));
        if !(self.timers.has_deadlines() || self.timers.has_stalls() || progress.watches_clock()) {
            return false;
        }
        let spins = |thread: ThreadId| {
            let pace = &self.threads[thread.index()].pace;
            let enough = if stalls { SPINNING } else { SURELY_SPINNING };
            pace.latest > progress.stirred && pace.idle >= enough
        };
        let polls = progress.hinted.max(progress.clock_read) + SLICE > self.steps;
        let is_busy = self.steps - progress.time_passed >= BUSY && (stalls || polls);
        is_busy || self.runnable.iter().all(spins)
    }

    #[cold]
    pub(super) fn check_limits(&mut self) {
        self.pulse.reach_step(self.steps);
        self.progress.next_check = self.steps.saturating_add(CHECK_EVERY);
        if self.steps > EXACT_STEPS {
            self.memory.stop_being_exact();
        }
        if !self.is_live() {
            self.hurry_teardown();
        } else if let Some(since) = self.livelocked_since() {
            self.fail(Cause::Livelock { threads: self.pending(), since });
        } else if self.steps >= self.rules.max_steps.min(i32::MAX as u32 / 4) {
            self.discarded |= self.rules.discards_long_runs && self.panics.unclaimed().is_none();
            self.fail(Cause::StepLimit);
        } else {
            self.progress.next_check = self.progress.next_check.min(self.rules.max_steps);
        }
    }

    fn livelocked_since(&mut self) -> Option<StepId> {
        let repeats_since = self.repeats_since();
        let Progress { changed, hinted, time_passed, clock_read, .. } = self.progress;
        let lasts_from = |since: StepId, factor: u64| {
            let patience = u64::from(self.rules.patience) * factor + 1024 * self.alive as u64;
            let may_end_in_time =
                || clock_read > since || self.timers.has_deadline_from(since + SLICE);
            (u64::from(self.steps - since) >= patience && !may_end_in_time()).then_some(since)
        };
        let waited = hinted.max(time_passed);
        // Without a hint or a sleep, a loop that only reads may well be a long computation. So may
        // one that repeats its states, since data under a lock is no part of those.
        lasts_from(changed, if waited > changed { 1 } else { 16 })
            .or_else(|| lasts_from(repeats_since, 16).filter(|_| waited + SLICE > self.steps))
    }
}
