//! Which writes a step on an atomic may use, and what using one does.

use super::history::Write;
use super::request::{acquires, releases};
use super::seq_cst_graph::Attempt;
use super::{Memory, Request, Stamp};
use crate::terms::{Access, Race, RaceKind, StepId, ThreadId, Use};
use std::sync::atomic::Ordering::{self, SeqCst};

/// A write that a step may read, or write straight after.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    /// How many writes are later in modification order.
    pub age: u32,
    pub value: u64,
    /// The step that made it, or 0.
    pub step: StepId,
}

/// What a step on an atomic did.
pub struct Performed {
    pub access: Access,
    pub before: u64,
    pub after: u64,
    pub by: Stamp,
    pub source: StepId,
    pub source_stamp: Stamp,
    /// Whether it may race with a use of the atomic as plain data.
    pub has_plain_uses: bool,
}

impl Memory {
    #[inline]
    pub fn create_atomic(&mut self, slot: usize, value: u64) {
        let history = self.atomics.at_or_next(slot);
        history.reset(value);
        if !self.past.is_catching_up {
            history.plain.clear();
        }
    }

    /// The step and the value of the newest write.
    #[inline]
    pub fn newest(&self, slot: usize) -> (StepId, u64) {
        let write = self.atomics[slot].newest();
        (write.step(), write.value)
    }

    /// The value that `step` wrote, or for 0 the initial one, if the model is exact.
    pub fn written(&self, slot: usize, step: StepId) -> Option<u64> {
        self.atomics[slot].made_by(step).map(|write| write.value)
    }

    /// The latest write to an atomic as plain data.
    pub fn plain_write(&self, slot: usize) -> Option<Use> {
        self.atomics[slot].plain.latest_write()
    }

    /// A quick test that is true whenever there are two [candidates](Self::candidates).
    #[inline(always)]
    pub fn may_have_choice(&self, thread: ThreadId, slot: usize, request: Request) -> bool {
        let history = &self.atomics[slot];
        if !self.weak || (request.always_writes() && !history.has_gaps()) {
            return false;
        }
        let newest = history.newest();
        let is_seq_cst = request.order == SeqCst && request.failure == SeqCst;
        let is_in_line = is_seq_cst && newest.seq_cst && !self.exact;
        !is_in_line && !self.clock(thread).knows(newest.by)
    }

    pub fn is_usable(&self, slot: usize, request: Request, age: u32) -> bool {
        let write = self.atomics[slot].writes().nth(age as usize);
        write.is_some_and(|write| !(write.taken && request.writes_over(write.value)))
    }

    /// Whether `thread` could acquire nothing from the write of `age` that `other_age` lacks.
    pub fn offers_no_more(&self, thread: ThreadId, slot: usize, age: u32, other_age: u32) -> bool {
        let released = |age| self.atomics[slot].writes().nth(age as usize).map(|it| &it.released);
        let both = released(age).zip(released(other_age));
        both.is_some_and(|(own, other)| own.is_within(other, self.clock(thread)))
    }

    /// Whether a SeqCst fence of the exact model happens before `thread`'s next step.
    pub fn follows_seq_cst_fence(&self, thread: ThreadId) -> bool {
        self.graph.has_fence_before(self.clock(thread))
    }

    /// The writes that `thread` may use for `request`, newest first.
    pub fn candidates(
        &self,
        thread: ThreadId,
        slot: usize,
        request: Request,
    ) -> impl Iterator<Item = Candidate> {
        let (history, clock) = (&self.atomics[slot], self.clock(thread));
        let has_choice = self.may_have_choice(thread, slot, request);
        let fence = if has_choice && !self.exact { self.line.fence_before(clock) } else { None };
        // Whether a write that has been passed hides the older ones, from all steps or SeqCst ones.
        let (mut hidden, mut hidden_from_seq_cst) = (false, false);
        let visible = move |(age, write): (u32, &Write)| {
            if hidden {
                return None;
            }
            let order = request.order_over(write.value);
            let writes = request.writes_over(write.value);
            let is_barred = (writes && write.taken) || (order == SeqCst && hidden_from_seq_cst);
            hidden =
                !has_choice || write.is_seen_by(clock) || fence.is_some_and(|it| it.covers(write));
            hidden_from_seq_cst |= !self.exact && self.line.precedes_next(write);
            let attempt = Attempt { slot, age, writes, seq_cst: order == SeqCst };
            let is_open = !is_barred
                && (age == 0 || !self.exact || self.graph.allows(&self.atomics, clock, attempt));
            Some(is_open.then_some(Candidate { age, value: write.value, step: write.step() }))
        };
        (0..).zip(history.writes()).map_while(visible).flatten()
    }

    /// Takes the step `request` with the write of `age`. If it writes, it writes `update` of that.
    /// `is_exact` is as [`Self::is_exact`], from a caller that may know it when it is compiled.
    #[inline(always)]
    pub fn perform(
        &mut self,
        slot: usize,
        request: Request,
        age: u32,
        update: impl FnOnce(u64) -> u64,
        using: Use,
        is_exact: bool,
    ) -> Performed {
        let (view, history) = (&mut self.views[using.thread.index()], &mut self.atomics[slot]);
        if is_exact {
            self.graph.begin(&view.clock, using.step);
        }
        let (by, mut used) = (view.clock.stamp(), history.slot(age));
        if self.past.is_kept {
            self.past.save_source(using.step, slot, used, by);
        }
        let has_plain_uses = !history.plain.is_behind(&view.clock);
        let source = history.get_mut(used);
        let (before, source_stamp, source_step) = (source.value, source.by, source.step());
        let (order, writes) = (request.order_over(before), request.writes_over(before));
        match request.reads() {
            true if acquires(order) => source.released.acquire(&mut view.clock),
            true => source.released.glimpse(by.thread, &mut view.glimpsed),
            false => {}
        }
        let after = if writes { update(before) } else { before };
        if writes {
            let keep_all = is_exact || self.past.is_kept;
            let (new, [source, write]) = history.insert(used, request.reads(), keep_all);
            write.reads.clear();
            (write.value, write.by, write.made) = (after, by, Some(using));
            (write.seq_cst, used) = (order == SeqCst, new);
            write.released.set(by.thread, if releases(order) { &view.clock } else { &view.fenced });
            // A read-modify-write continues its source's release sequence, which it already knows
            // if it has acquired it.
            if request.reads() && !(acquires(order) && releases(order)) {
                source.released.pass_on(&mut write.released);
            }
        } else {
            source.note_read(by);
        }
        if is_exact {
            self.graph.access(&view.clock, slot, used, writes, order == SeqCst);
        }
        let access = match (request.reads(), writes) {
            (_, false) => Access::Load,
            (false, true) => Access::Store,
            (true, true) => Access::Update,
        };
        Performed { access, before, after, by, source: source_step, source_stamp, has_plain_uses }
    }

    #[inline(always)]
    pub fn is_exact(&self) -> bool {
        self.exact
    }

    /// Checks a step on an atomic against its uses as plain data.
    pub fn check_against_plain_uses(
        &self,
        slot: usize,
        using: Use,
        writes: bool,
    ) -> Result<(), Box<Race>> {
        self.atomics[slot].plain.check(self.clock(using.thread), using, writes)
    }

    pub fn fence(&mut self, thread: ThreadId, order: Ordering, step: StepId) {
        let view = &mut self.views[thread.index()];
        if acquires(order) {
            view.clock.join(&view.glimpsed);
            view.glimpsed.clear();
        }
        if releases(order) {
            view.fenced.copy_from(&view.clock);
        }
        match order {
            SeqCst if self.exact => self.graph.fence(&view.clock, step),
            SeqCst => self.line.fence(&view.clock, step),
            _ => {}
        }
    }

    /// Checks a use of an atomic as plain data, which every write so far must happen before.
    #[inline(never)]
    pub fn use_atomic_plainly(
        &mut self,
        slot: usize,
        later: Use,
        writes: bool,
    ) -> Result<(), Box<Race>> {
        let (clock, history) = (&self.views[later.thread.index()].clock, &mut self.atomics[slot]);
        if let Some(write) = history.writes().find(|write| !clock.knows(write.by)) {
            let (kind, earlier) = (RaceKind::Unordered, write.made);
            return Err(Box::new(Race { kind, object: None, earlier, later }));
        }
        if self.past.is_kept {
            self.past.save_plain_uses(later.step, slot, &history.plain);
        }
        history.plain.access(clock, later, writes)
    }
}
