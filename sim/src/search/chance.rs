//! Random numbers, the same on every platform.

use crate::engine::ThreadId;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

pub struct Chance(ChaCha8Rng);

impl Default for Chance {
    fn default() -> Self {
        Self(ChaCha8Rng::from_seed([0; _]))
    }
}

impl Chance {
    /// Each `stream` of a seed is independent of the others.
    pub fn new(seed: u64, stream: u64) -> Self {
        let mut generator = ChaCha8Rng::seed_from_u64(seed);
        generator.set_stream(stream);
        Self(generator)
    }

    #[inline]
    pub fn bits(&mut self) -> u32 {
        self.0.next_u32()
    }

    /// One of `0..bound`, or 0 if there is none.
    #[inline]
    pub fn below(&mut self, bound: u32) -> u32 {
        ((u64::from(self.bits()) * u64::from(bound)) >> 32) as u32
    }

    #[inline]
    pub fn one_in(&mut self, odds: u32) -> bool {
        self.below(odds) == 0
    }

    /// A power of two up to `most`: a scale for something whose right scale is unknown.
    #[inline]
    pub fn scale(&mut self, most: u32) -> u32 {
        1 << self.below(most.max(1).ilog2() + 1)
    }

    /// Any of the threads in `words`, which are those of a set that is not empty.
    #[inline]
    pub fn member<I: Iterator<Item = u64>>(&mut self, words: impl Fn() -> I) -> ThreadId {
        let members = words().map(u64::count_ones).sum();
        let mut skipped = if members > 1 { self.below(members) } else { 0 };
        for (mut word, first) in words().zip((0..).step_by(64)) {
            if skipped < word.count_ones() {
                (0..skipped).for_each(|_| word &= word - 1);
                return ThreadId(first + word.trailing_zeros());
            }
            skipped -= word.count_ones();
        }
        unreachable!("there is no thread to pick")
    }
}
