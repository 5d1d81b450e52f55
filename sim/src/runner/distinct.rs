//! Counts distinct hashes in bounded memory, by Wegman's adaptive sampling.

use crate::engine::scramble;
use rustc_hash::FxHashSet;

/// The count is exact up to here. Beyond, its standard error is about 2%.
const CAPACITY: usize = 3_500;

/// The count depends on which hashes were added, and not on their order.
#[derive(Default)]
pub struct Distinct {
    /// The hashes that begin with `level` zeros. Each stands for `2^level` hashes.
    sample: FxHashSet<u64>,
    level: u32,
}

impl Distinct {
    #[inline]
    pub fn insert(&mut self, hash: u64) {
        self.keep(scramble(hash));
    }

    pub fn add(&mut self, other: Self) {
        self.thin_out(self.level.max(other.level));
        other.sample.into_iter().for_each(|hash| self.keep(hash));
    }

    pub fn count(&self) -> u64 {
        (self.sample.len() as u64) << self.level
    }

    pub fn is_exact(&self) -> bool {
        self.level == 0
    }

    #[inline]
    fn keep(&mut self, hash: u64) {
        if hash.leading_zeros() >= self.level && self.sample.insert(hash) {
            while self.sample.len() > CAPACITY {
                self.thin_out(self.level + 1);
            }
        }
    }

    fn thin_out(&mut self, level: u32) {
        if level > self.level {
            self.level = level;
            // Removing them one by one would leave marks that make the table grow.
            let kept = self.sample.drain().filter(|hash| hash.leading_zeros() >= level);
            let kept = Vec::from_iter(kept);
            self.sample.extend(kept);
        }
    }
}
