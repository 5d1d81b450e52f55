//! Finds data races on plain memory.

use super::{Clock, Stamp};
use crate::terms::{Race, RaceKind, Use};

/// The latest write to some plain memory, and the reads since.
#[derive(Default)]
pub struct Cell {
    write: Option<(Stamp, Use)>,
    reads: Vec<(Stamp, Use)>,
    /// How many reads were left when those that later ones stand for were last dropped.
    distinct: usize,
}

impl Cell {
    #[inline]
    pub fn clear(&mut self) {
        self.write = None;
        self.reads.clear();
        self.distinct = 0;
    }

    #[inline]
    pub fn copy_from(&mut self, other: &Self) {
        (self.write, self.distinct) = (other.write, other.distinct);
        self.reads.clear();
        if !other.reads.is_empty() {
            self.reads.extend_from_slice(&other.reads);
        }
    }

    pub fn latest_write(&self) -> Option<Use> {
        self.write.map(|(_, write)| write)
    }

    /// A quick test that nothing can race with a use by the thread whose clock is `clock`.
    #[inline(always)]
    pub fn is_behind(&self, clock: &Clock) -> bool {
        self.reads.is_empty() && self.write.as_ref().is_none_or(|write| clock.knows(write.0))
    }

    /// Checks `later`, by the thread whose clock is `clock`, against the uses so far.
    #[inline(always)]
    pub fn check(&self, clock: &Clock, later: Use, writes: bool) -> Result<(), Box<Race>> {
        let is_unordered = |earlier: &&(Stamp, Use)| !clock.knows(earlier.0);
        let reads = if writes { &self.reads[..] } else { &[] };
        match self.write.as_ref().filter(is_unordered).or_else(|| reads.iter().rfind(is_unordered))
        {
            None => Ok(()),
            Some(&(_, earlier)) => {
                let (kind, earlier) = (RaceKind::Unordered, Some(earlier));
                Err(Box::new(Race { kind, object: None, earlier, later }))
            }
        }
    }

    /// Checks `using`, and notes it.
    #[inline(always)]
    pub fn access(&mut self, clock: &Clock, using: Use, writes: bool) -> Result<(), Box<Race>> {
        let verdict = self.check(clock, using, writes);
        let entry = (clock.stamp(), using);
        if writes {
            self.clear();
            self.write = Some(entry);
        } else if let Some(last) = self.reads.last_mut().filter(|last| clock.knows(last.0)) {
            *last = entry;
        } else {
            self.reads.push(entry);
            if self.reads.len() > 2 * self.distinct + 16 {
                self.keep_latest_of_each_thread();
            }
        }
        verdict
    }

    #[cold]
    fn keep_latest_of_each_thread(&mut self) {
        self.reads.sort_unstable_by_key(|(stamp, _)| (stamp.thread, -stamp.time));
        self.reads.dedup_by_key(|(stamp, _)| stamp.thread);
        self.distinct = self.reads.len();
    }
}
