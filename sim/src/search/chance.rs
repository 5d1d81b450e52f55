//! Random numbers, the same on every platform.

use crate::engine::ThreadId;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// ChaCha seeds a small generator that inlines. Itself, it would be a third of the cost of a run in
/// a dev build, where it is not optimised.
pub struct Chance(Pcg64Mcg);

impl Default for Chance {
    fn default() -> Self {
        Self(Pcg64Mcg::new(0))
    }
}

impl Chance {
    /// Each `stream` of a seed is independent of the others.
    pub fn new(seed: u64, stream: u64) -> Self {
        let mut generator = ChaCha8Rng::seed_from_u64(seed);
        generator.set_stream(stream);
        Self(Pcg64Mcg::from_rng(&mut generator))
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

    /// Any of the bits that are set in `word`.
    #[inline]
    pub fn bit_of(&mut self, mut word: u64) -> Option<u32> {
        if word & word.wrapping_sub(1) != 0 {
            let (count, first) = (word.count_ones(), word.trailing_zeros());
            if count > 8 {
                // Quicker, and about even.
                word &= u64::MAX << (first + self.below(word.ilog2() - first + 1));
            } else {
                (0..self.below(count)).for_each(|_| word &= word - 1);
            }
        }
        (word != 0).then_some(word.trailing_zeros())
    }

    /// Any of the threads in `words`, which are those of a set.
    pub fn member<I: Iterator<Item = u64>>(&mut self, words: impl Fn() -> I) -> Option<ThreadId> {
        let filled = || words().zip((0..).step_by(64)).filter(|&(word, _)| word != 0);
        let members = filled().map(|(word, _)| word.count_ones()).reduce(|a, b| a + b)?;
        let mut skipped = self.below(members);
        let (word, first) = filled().find(|(word, _)| {
            skipped.checked_sub(word.count_ones()).map(|rest| skipped = rest).is_none()
        })?;
        Some(ThreadId(first + self.bit_of(word)?))
    }
}
