//! Virtual time. It passes only when every thread is blocked, spinning or stalled.

use super::world::World;
use super::{NEVER, Pick, StepId, ThreadId, Time, What};
use std::collections::BTreeMap;

/// A stall ends at one of so many of the earliest deadlines.
const STALL_ENDS: usize = 64;
/// The first leap of a clock that threads spin on. Each further one is twice as long.
const FIRST_LEAP: Time = 100_000;
const LONGEST_LEAP: Time = 3_600_000_000_000;

#[derive(Default)]
pub(super) struct Timers {
    pub now: Time,
    /// Who waits until when, and the step at which it began to.
    deadlines: BTreeMap<(Time, ThreadId), StepId>,
    /// The stalled threads for which no end has been picked yet.
    stalls: Vec<ThreadId>,
    leap: Time,
}

impl Timers {
    pub fn reset(&mut self) {
        (self.now, self.leap) = (0, 0);
        // Unlike `clear`, this keeps the map's root.
        while self.deadlines.pop_first().is_some() {}
        self.stalls.clear();
    }

    #[inline]
    pub fn has_deadlines(&self) -> bool {
        !self.deadlines.is_empty()
    }

    pub fn has_stalls(&self) -> bool {
        !self.stalls.is_empty()
    }

    /// Whether a thread has been waiting for a deadline since `step` or before.
    pub fn has_deadline_from(&self, step: StepId) -> bool {
        self.deadlines.values().any(|&since| since <= step)
    }

    pub fn arm(&mut self, deadline: Time, thread: ThreadId, step: StepId) {
        self.deadlines.insert((deadline, thread), step);
    }

    pub fn disarm(&mut self, deadline: Time, thread: ThreadId) {
        self.deadlines.remove(&(deadline, thread));
    }

    /// The different deadlines up to `limit`, earliest first.
    fn distinct(&self, limit: Time) -> impl Iterator<Item = Time> {
        let after = |time: &Time| self.deadlines.range((time + 1, ThreadId::MAIN)..).next();
        std::iter::successors(Some(self.now), move |time| after(time).map(|(key, _)| key.0))
            .skip(1)
            .take_while(move |&time| time <= limit)
    }
}

impl World {
    /// Keeps `thread` from running until time has passed.
    #[cold]
    pub(super) fn stall(&mut self, thread: ThreadId) {
        self.unregister(thread);
        self.runnable.remove(thread);
        self.threads[thread.index()].stalled_since = Some(self.timers.now);
        self.timers.stalls.push(thread);
        self.progress.late |= thread == self.current;
        self.record_for(thread, |world| What::Stall { before: world.threads[thread.index()].op });
    }

    /// Moves on to the next moment at which something happens, and returns whether there is one.
    #[inline]
    pub(super) fn pass_time(&mut self, spinning: bool) -> bool {
        (spinning || self.timers.has_deadlines() || self.timers.has_stalls())
            && self.reach_next_moment(spinning)
    }

    fn reach_next_moment(&mut self, spinning: bool) -> bool {
        let leaps = spinning && self.progress.watches_clock();
        self.progress.pass_time(self.steps);
        self.tape.has_paused = true;
        // It gets to look at the new time before any more passes.
        self.threads[self.current.index()].pace.idle = 0;
        if self.time_stalls(leaps) {
            return true;
        }
        let timers = &mut self.timers;
        let mut moment = timers.deadlines.first_key_value().map_or(NEVER, |(key, _)| key.0);
        timers.leap = if leaps { (2 * timers.leap).clamp(FIRST_LEAP, LONGEST_LEAP) } else { 0 };
        if leaps {
            moment = moment.min(timers.now.saturating_add(timers.leap));
        }
        if moment == NEVER {
            return false;
        }
        timers.now = moment;
        while let Some(due) = self.timers.deadlines.first_entry().filter(|it| it.key().0 <= moment)
        {
            let ((_, thread), _) = due.remove_entry();
            if self.threads[thread.index()].stalled_since.is_some() {
                self.end_stall(thread);
            } else {
                self.unregister(thread);
                self.make_runnable(thread);
            }
        }
        true
    }

    /// Picks an end for each new stall. Returns whether they have ended, for lack of a deadline.
    fn time_stalls(&mut self, leaps: bool) -> bool {
        if !self.timers.has_stalls() {
            return false;
        }
        let limit = self.timers.now.saturating_add(self.rules.max_stall);
        // The deadline of a thread that spins on the clock is unknown, so this stall outlasts most.
        let unknown = leaps.then(|| limit.min(self.timers.now.saturating_add(LONGEST_LEAP)));
        let ends = Vec::from_iter(self.timers.distinct(limit).take(STALL_ENDS).chain(unknown));
        while let Some(thread) = self.timers.stalls.pop() {
            let answer = self.ask_pick(Pick::Deadline, ends.len() as u32);
            match ends.get(answer as usize) {
                Some(&end) => self.timers.arm(end, thread, self.steps),
                None => self.end_stall(thread),
            }
        }
        ends.is_empty()
    }

    fn end_stall(&mut self, thread: ThreadId) {
        let since = self.threads[thread.index()].stalled_since.take().unwrap_or_default();
        self.record_for(thread, |world| What::StallEnded { lasted: world.timers.now - since });
        self.register(thread);
        if self.can_go(thread) {
            self.make_runnable(thread);
        }
    }
}
