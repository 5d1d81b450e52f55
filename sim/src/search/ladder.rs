//! Threads by priority, at a cost that hardly grows with the number of threads.

use super::Chance;
use crate::engine::{Scene, ThreadId};

/// A priority. The highest runs first.
pub type Rung = u8;

/// For steps that are not worth delaying.
pub const TOP: Rung = 63;

/// For steps that wait until nobody else can run.
pub const HELD: Rung = 0;

/// For 64 threads, a word of bits for each rung.
type Words = [u64; TOP as usize + 1];

/// The threads on each rung, except for the one that is running.
#[derive(Default)]
pub struct Ladder {
    words: Vec<Words>,
    /// A bit for each rung that has a thread on it.
    occupied: u64,
    rungs: Vec<Rung>,
}

impl Ladder {
    /// Moves a thread that is on the ladder, unless it is held or at the top.
    #[inline]
    pub fn shift(&mut self, thread: ThreadId, rank: impl FnOnce() -> Rung) {
        if (HELD + 1..TOP).contains(&self.rungs[thread.index()]) {
            self.lift(thread, rank().max(HELD + 1));
        }
    }

    /// Moves a thread that is on the ladder.
    #[inline]
    pub fn lift(&mut self, thread: ThreadId, rung: Rung) {
        self.take(thread);
        self.put(thread, rung);
    }

    /// Makes room for the next thread that it has not seen, if one of `threads` is such.
    #[inline]
    pub fn admit(&mut self, threads: usize) -> Option<ThreadId> {
        let index = Some(self.rungs.len()).filter(|&index| index < threads)?;
        if index / 64 == self.words.len() {
            self.words.push([0; _]);
        }
        self.rungs.push(0);
        Some(ThreadId(index as u32))
    }

    pub fn clear(&mut self) {
        while let Some(rung) = self.occupied.checked_ilog2() {
            self.words.iter_mut().for_each(|words| words[rung as usize] = 0);
            self.occupied ^= 1 << rung;
        }
        self.words.truncate(self.rungs.len().div_ceil(64));
        self.rungs.clear();
    }

    #[inline]
    pub fn put(&mut self, thread: ThreadId, rung: Rung) {
        self.words[thread.index() / 64][usize::from(rung)] |= 1 << (thread.0 % 64);
        self.occupied |= 1 << rung;
        self.rungs[thread.index()] = rung;
    }

    #[inline]
    fn take(&mut self, thread: ThreadId) {
        let rung = usize::from(self.rungs[thread.index()]);
        self.words[thread.index() / 64][rung] &= !(1 << (thread.0 % 64));
        if self.words.iter().all(|words| words[rung] == 0) {
            self.occupied &= !(1 << rung);
        }
    }

    /// Takes off one of the highest runnable threads, if it is at `least` so high.
    #[inline]
    pub fn take_best(
        &mut self,
        scene: Scene<'_>,
        least: Rung,
        chance: &mut Chance,
    ) -> Option<ThreadId> {
        let mut rungs = self.occupied & u64::MAX.checked_shl(least.into()).unwrap_or(0);
        while let Some(rung) = rungs.checked_ilog2() {
            let rivals = |(words, runnable): (&Words, &u64)| words[rung as usize] & runnable;
            let best = match (&self.words[..], scene.runnable().words()) {
                ([words], [runnable]) => chance.bit_of(rivals((words, runnable))).map(ThreadId),
                (words, runnable) => chance.member(|| words.iter().zip(runnable).map(rivals)),
            };
            if let Some(best) = best {
                self.take(best);
                return Some(best);
            }
            rungs ^= 1 << rung;
        }
        None
    }
}
