//! Scheduling by priority, at a cost that hardly grows with the number of threads.

use super::{Chance, Scheduler};
use crate::engine::{Op, Scene, ThreadId};

/// A priority. The highest runs first.
pub type Rung = u8;

/// For steps that are not worth delaying.
pub const TOP: Rung = 63;

/// Gives announced steps their priorities.
pub trait Ranking {
    /// The rung of `op`, which `thread` has just announced.
    fn rank(&mut self, scene: Scene<'_>, thread: ThreadId, op: &Op, chance: &mut Chance) -> Rung;

    /// The rung of a thread that has yielded or seems to spin, whatever its step. It has to get
    /// below every other thread before long.
    fn rank_tired(&mut self, _thread: ThreadId, chance: &mut Chance) -> Rung {
        chance.below(TOP.into()) as Rung
    }

    /// Lets the step that `thread` is about to take move those of others.
    fn picked(&mut self, _: Scene<'_>, _thread: ThreadId, _: &mut Ladder, _: &mut Chance) {}
}

/// The threads on each rung, except for the one that is running.
#[derive(Default)]
pub struct Ladder {
    /// For every 64 threads, a word of bits for each rung.
    words: Vec<[u64; TOP as usize + 1]>,
    /// A bit for each rung that has a thread on it.
    occupied: u64,
    rungs: Vec<Rung>,
}

impl Ladder {
    /// Moves a thread that is on the ladder, unless it is at the top.
    #[inline]
    pub fn shift(&mut self, thread: ThreadId, rank: impl FnOnce() -> Rung) {
        if self.rungs[thread.index()] < TOP {
            self.take(thread);
            self.put(thread, rank());
        }
    }

    fn clear(&mut self) {
        while let Some(rung) = self.occupied.checked_ilog2() {
            self.words.iter_mut().for_each(|words| words[rung as usize] = 0);
            self.occupied ^= 1 << rung;
        }
        self.words.truncate(self.rungs.len().div_ceil(64));
        self.rungs.clear();
    }

    #[inline]
    fn put(&mut self, thread: ThreadId, rung: Rung) {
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
    fn take_best(
        &mut self,
        scene: Scene<'_>,
        least: Rung,
        chance: &mut Chance,
    ) -> Option<ThreadId> {
        let mut rungs = self.occupied & u64::MAX.checked_shl(least.into()).unwrap_or(0);
        while let Some(rung) = rungs.checked_ilog2() {
            let on_rung = || self.words.iter().map(|words| words[rung as usize]);
            let rivals =
                || on_rung().zip(scene.runnable().words().iter().copied()).map(|(a, b)| a & b);
            if rivals().any(|word| word != 0) {
                let best = chance.member(rivals);
                self.take(best);
                return Some(best);
            }
            rungs ^= 1 << rung;
        }
        None
    }
}

/// Runs a thread whose step ranks highest. The running thread wins a tie, unless it is tired.
pub struct Ranked<'a, R> {
    ladder: &'a mut Ladder,
    ranking: R,
    /// The latest pick. The engine's current thread may be another, if it overruled or stalled that.
    picked: Option<ThreadId>,
}

impl<'a, R: Ranking> Ranked<'a, R> {
    pub fn new(ladder: &'a mut Ladder, ranking: R) -> Self {
        ladder.clear();
        Self { ladder, ranking, picked: None }
    }

    fn admit_new_threads(&mut self, scene: Scene<'_>, chance: &mut Chance) {
        for thread in (self.ladder.rungs.len() as u32..scene.threads() as u32).map(ThreadId) {
            if thread.index() / 64 == self.ladder.words.len() {
                self.ladder.words.push([0; _]);
            }
            self.ladder.rungs.push(0);
            if let Some(op) = scene.op(thread) {
                self.ladder.put(thread, self.ranking.rank(scene, thread, op, chance));
            }
        }
    }
}

impl<R: Ranking> Scheduler for Ranked<'_, R> {
    #[inline]
    fn next(&mut self, scene: Scene<'_>, chance: &mut Chance) -> ThreadId {
        if self.ladder.rungs.len() < scene.threads() {
            self.admit_new_threads(scene, chance);
        }
        let holder = self.picked.and_then(|thread| Some((thread, scene.op(thread)?)));
        let holder = holder.map(|(thread, op)| match scene.is_tired() {
            true => (thread, self.ranking.rank_tired(thread, chance)),
            false => (thread, self.ranking.rank(scene, thread, op, chance)),
        });
        let contender = holder.filter(|&(thread, _)| scene.runnable().contains(thread));
        let least = contender.map_or(0, |(_, rung)| rung + u8::from(!scene.is_tired()));
        let next = match (self.ladder.take_best(scene, least, chance), holder) {
            (Some(rival), Some((thread, rung))) => {
                self.ladder.put(thread, rung);
                rival
            }
            (Some(thread), None) | (None, Some((thread, _))) => thread,
            (None, None) => unreachable!("every runnable thread is on the ladder"),
        };
        self.picked = Some(next);
        self.ranking.picked(scene, next, self.ladder, chance);
        next
    }
}
