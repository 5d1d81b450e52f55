//! The SeqCst order as RC11 has it: the relation `psc` must have no cycle.
//!
//! ```text
//! scb = sb | sb≠loc ; hb ; sb≠loc | hb=loc | mo | fr
//! psc = ([SC] | [SC fence] ; hb?) ; scb ; ([SC] | hb? ; [SC fence])
//!     | [SC fence] ; (hb | hb ; eco ; hb) ; [SC fence]
//! ```
//!
//! A step that uses the newest write has no edge out of it, and cannot close a cycle. So steps are
//! only logged, and the relation is worked out when one would use an older write: from the edges
//! that this adds, is there a way back?

use super::history::History;
use super::{Clock, Stamp};
use crate::terms::{Recycled, StepId, ThreadId};
use std::cell::RefCell;

/// A step that would use an older write.
#[derive(Clone, Copy)]
pub struct Attempt {
    pub slot: usize,
    pub age: u32,
    pub writes: bool,
    pub seq_cst: bool,
}

const FENCE: usize = usize::MAX;

/// An access to an atomic, or a SeqCst fence.
#[derive(Default)]
struct Entry {
    step: StepId,
    /// Its thread's entry before it.
    previous: Option<usize>,
    /// The atomic's slot, or `FENCE`.
    atomic: usize,
    /// The slot of the write that it made or read.
    write: u32,
    writes: bool,
    seq_cst: bool,
    /// The first of its thread's unbroken series of accesses to this atomic.
    series: usize,
    /// In that first entry, the time of the last.
    series_end: i32,
    /// Its thread's clock without and with what it acquired.
    before: Clock,
    after: Clock,
}

#[derive(Default)]
pub struct Graph {
    entries: Recycled<Entry>,
    /// Each thread's latest entry.
    latest: Vec<Option<usize>>,
    /// Each thread's first fence.
    first_fences: Frontier,
    search: RefCell<Search>,
}

impl Graph {
    #[inline]
    pub fn reset(&mut self) {
        self.entries.clear();
        self.latest.clear();
        self.first_fences.0.clear();
    }

    /// Takes out the entries of the steps after `kept`.
    pub fn rewind(&mut self, kept: StepId) {
        while let Some(entry) = self.entries.last().filter(|entry| entry.step > kept) {
            let (by, previous, series) = (entry.after.stamp(), entry.previous, entry.series);
            if entry.atomic == FENCE {
                self.first_fences.0.retain(|&first| first != by);
            }
            self.latest[by.thread.index()] = previous;
            self.entries[series].series_end = by.time - 1;
            self.entries.truncate(self.entries.len() - 1);
        }
    }

    /// Opens the entry that `access` completes.
    pub fn begin(&mut self, clock: &Clock, step: StepId) {
        let entry = self.entries.grow();
        entry.before.copy_from(clock);
        entry.step = step;
    }

    pub fn access(
        &mut self,
        clock: &Clock,
        atomic: usize,
        write: u32,
        writes: bool,
        seq_cst: bool,
    ) {
        let (index, by) = (self.entries.len() - 1, clock.stamp());
        let series = self.series_continued(by, atomic).unwrap_or(index);
        let entry = &mut self.entries[index];
        (entry.atomic, entry.write, entry.writes) = (atomic, write, writes);
        (entry.seq_cst, entry.series) = (seq_cst, series);
        entry.after.copy_from(clock);
        self.entries[series].series_end = by.time;
        if self.latest.len() <= by.thread.index() {
            self.latest.resize(by.thread.index() + 1, None);
        }
        self.entries[index].previous = self.latest[by.thread.index()].replace(index);
    }

    pub fn fence(&mut self, clock: &Clock, step: StepId) {
        self.begin(clock, step);
        self.access(clock, FENCE, 0, false, true);
        self.first_fences.add(clock.stamp());
    }

    #[inline]
    fn series_continued(&self, by: Stamp, atomic: usize) -> Option<usize> {
        let previous = &self.entries[(*self.latest.get(by.thread.index())?)?];
        let follows = previous.atomic == atomic && previous.after.stamp().time + 1 == by.time;
        follows.then_some(previous.series)
    }

    pub fn has_fence_before(&self, clock: &Clock) -> bool {
        self.first_fences.reaches(clock)
    }

    /// Whether the order stays free of cycles if the thread with `clock` makes `attempt`.
    pub fn allows(&self, atomics: &[History], clock: &Clock, attempt: Attempt) -> bool {
        let follows_fence = self.has_fence_before(clock);
        if !follows_fence && !attempt.seq_cst {
            return true;
        }
        let search = &mut *self.search.borrow_mut();
        search.rank(atomics);
        let key = 2 * (atomics[attempt.slot].len() as u32 - 1 - attempt.age) + 1;
        if follows_fence {
            search.spread(&self.entries, attempt.slot, key, true);
            if search.fences.reaches(clock) {
                return false;
            }
        }
        if !attempt.seq_cst {
            return true;
        }
        search.spread(&self.entries, attempt.slot, key, false);
        let series = self.series_continued(clock.stamp(), attempt.slot);
        let before_series = series.map_or(clock, |first| &self.entries[first].before);
        !(search.leads_to(clock, before_series)
            || search.atomics[attempt.slot].precedes(clock, attempt.writes, key + 1))
    }
}

/// For each thread, the earliest of some set of its moments.
#[derive(Default)]
struct Frontier(Vec<Stamp>);

impl Frontier {
    /// Returns whether that changes anything.
    #[inline]
    fn add(&mut self, stamp: Stamp) -> bool {
        match self.0.iter_mut().find(|earliest| earliest.thread == stamp.thread) {
            Some(earliest) if earliest.time <= stamp.time => return false,
            Some(earliest) => *earliest = stamp,
            None => self.0.push(stamp),
        }
        true
    }

    /// Whether one of the moments happens before, or is, `clock`.
    #[inline]
    fn reaches(&self, clock: &Clock) -> bool {
        self.0.iter().any(|&stamp| clock.knows(stamp))
    }

    fn has(&self, thread: ThreadId, time: i32) -> bool {
        self.0.iter().any(|stamp| stamp.thread == thread && stamp.time <= time)
    }
}

/// The accesses to one atomic that an edge can leave from: the SeqCst ones that have been reached,
/// and all that happen after a fence that has.
///
/// An access has a key that follows `eco`: twice the place of its write in modification order, plus
/// one if it only reads it.
#[derive(Default)]
struct Sources {
    /// The place of each write, by slot.
    places: Vec<u32>,
    moments: Frontier,
    lowest_key: u32,
    lowest_key_after_fence: u32,
}

impl Sources {
    /// Whether one is before an access with `clock` and `key`, by `hb=loc`, `mo` or `fr`.
    #[inline]
    fn precedes(&self, clock: &Clock, writes: bool, key: u32) -> bool {
        (writes && self.lowest_key < key) || self.moments.reaches(clock)
    }
}

/// The SeqCst steps that `psc` leads to from an attempt.
#[derive(Default)]
struct Search {
    atomics: Recycled<Sources>,
    accesses: Frontier,
    fences: Frontier,
    /// The first step on something else after each of `accesses`.
    departures: Frontier,
    /// The steps that lead on to every fence that they happen before.
    toward_fences: Frontier,
}

impl Search {
    fn rank(&mut self, atomics: &[History]) {
        self.atomics.clear();
        for history in atomics {
            let places = &mut self.atomics.grow().places;
            places.resize(history.len(), 0);
            (0..)
                .zip(history.slots_in_order())
                .for_each(|(place, slot)| places[slot as usize] = place);
        }
    }

    /// Whether an edge that has nothing to do with its atomic leads to a SeqCst access.
    #[inline]
    fn leads_to(&self, before: &Clock, before_series: &Clock) -> bool {
        let by = before.stamp();
        self.accesses.has(by.thread, by.time)
            || self.fences.reaches(before)
            || self.departures.reaches(before_series)
    }

    /// Follows all edges from an access to `atomic` with `key`, or from the fences before it.
    fn spread(&mut self, entries: &[Entry], atomic: usize, key: u32, from_fence: bool) {
        for frontier in
            [&mut self.accesses, &mut self.fences, &mut self.departures, &mut self.toward_fences]
        {
            frontier.0.clear();
        }
        for sources in self.atomics.iter_mut() {
            sources.moments.0.clear();
            (sources.lowest_key, sources.lowest_key_after_fence) = (u32::MAX, u32::MAX);
        }
        // Edges of `hb` run forward in the log, so another pass is needed only for those of `eco`.
        loop {
            let mut again = false;
            for entry in entries {
                let is_after_attempt = |its_key| entry.atomic == atomic && key < its_key;
                again |= self.visit(entries, entry, is_after_attempt, from_fence);
            }
            if !again {
                return;
            }
        }
    }

    /// Returns whether `entry` opens edges that may lead back in the log.
    #[inline]
    fn visit(
        &mut self,
        entries: &[Entry],
        entry: &Entry,
        is_after_attempt: impl Fn(u32) -> bool,
        from_fence: bool,
    ) -> bool {
        let by = entry.after.stamp();
        if entry.atomic == FENCE {
            if self.toward_fences.reaches(&entry.after) && self.fences.add(by) {
                self.toward_fences.add(by);
            }
            return false;
        }
        let sources = &self.atomics[entry.atomic];
        let key = 2 * sources.places[entry.write as usize] + u32::from(!entry.writes);
        let is_target = (entry.writes && is_after_attempt(key))
            || sources.precedes(&entry.after, entry.writes, key);
        if is_target
            || sources.lowest_key_after_fence < key
            || (from_fence && is_after_attempt(key))
        {
            self.toward_fences.add(by);
        }
        let series = &entries[entry.series];
        let is_reached =
            entry.seq_cst && (is_target || self.leads_to(&entry.before, &series.before));
        if is_reached && self.accesses.add(by) {
            self.departures.add(Stamp { time: series.series_end + 1, ..by });
            self.toward_fences.add(Stamp { time: by.time + 1, ..by });
        }
        let is_after_fence = self.fences.reaches(&entry.after);
        if !is_reached && !is_after_fence {
            return false;
        }
        let sources = &mut self.atomics[entry.atomic];
        sources.moments.add(by);
        let mut is_lower = key < sources.lowest_key;
        sources.lowest_key = sources.lowest_key.min(key);
        if is_after_fence {
            is_lower |= key < sources.lowest_key_after_fence;
            sources.lowest_key_after_fence = sources.lowest_key_after_fence.min(key);
        }
        is_lower
    }
}
