//! Scheduling by priority, at a cost that hardly grows with the number of threads.

use super::survey::Line;
use super::{Chance, Scheduler};
use crate::engine::{Cover, Op, Scene, StepId, ThreadId};

/// A priority. The highest runs first.
pub type Rung = u8;

/// For steps that are not worth delaying.
pub const TOP: Rung = 63;

/// For steps that wait until nobody else can run.
pub const HELD: Rung = 0;

/// A loop is looked at again after so many steps.
const LONGEST_LEASE: StepId = 512;

/// A step that a thread has announced.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub scene: Scene<'a>,
    pub thread: ThreadId,
    pub op: &'a Op,
    pub line: Line,
}

impl<'a> Step<'a> {
    /// `None` if `thread` has ended.
    #[inline]
    pub fn of(scene: Scene<'a>, thread: ThreadId) -> Option<Self> {
        scene.op(thread).map(|op| Self { scene, thread, op, line: Line::of(op) })
    }
}

/// Gives announced steps their priorities.
pub trait Ranking {
    fn rank(&mut self, step: Step<'_>, chance: &mut Chance) -> Rung;

    /// Whether `step`, which was just picked, would rank the same each time that its thread repeats
    /// it. If so, the engine does not ask about the repeats.
    fn is_steady(&self, _: Step<'_>) -> bool {
        false
    }

    /// When even steady ranks change.
    fn next_change(&self) -> StepId {
        StepId::MAX
    }

    /// The rung of a thread that has yielded or seems to spin, whatever its step. It has to get
    /// below every other thread before long.
    fn rank_tired(&mut self, _thread: ThreadId, chance: &mut Chance) -> Rung {
        chance.below(TOP.into()) as Rung
    }

    /// Lets a step that is about to be taken move those of others.
    fn picked(&mut self, _: Step<'_>, _: &mut Ladder, _: &mut Chance) {}

    /// The same, once it has been taken.
    fn stepped(&mut self, _: Scene<'_>, _: &mut Ladder, _: &mut Chance) {}

    /// As [`Scheduler::stalls`].
    fn stalls(&mut self, _: &mut Chance) -> bool {
        false
    }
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
            if let Some(step) = Step::of(scene, thread) {
                self.ladder.put(thread, self.ranking.rank(step, chance));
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
        self.ranking.stepped(scene, self.ladder, chance);
        let holder = self.picked.and_then(|thread| Step::of(scene, thread));
        let holder = holder.map(|step| match scene.is_tired() {
            true => (step, self.ranking.rank_tired(step.thread, chance)),
            false => (step, self.ranking.rank(step, chance)),
        });
        let contender = holder.filter(|(step, _)| scene.runnable().contains(step.thread));
        let least = contender.map_or(0, |(_, rung)| rung + u8::from(!scene.is_tired()));
        let next = match self.ladder.take_best(scene, least, chance) {
            Some(rival) => {
                if let Some((step, rung)) = holder {
                    self.ladder.put(step.thread, rung);
                }
                Step::of(scene, rival)
            }
            None => holder.map(|(step, _)| step),
        };
        let next = next.expect("every runnable thread is on the ladder");
        self.picked = Some(next.thread);
        self.ranking.picked(next, self.ladder, chance);
        if self.ranking.is_steady(next) {
            scene.lease(
                self.ranking.next_change().min(scene.steps() + LONGEST_LEASE),
                Cover::Repeats,
            );
        }
        next.thread
    }

    fn stalls(&mut self, chance: &mut Chance) -> bool {
        self.ranking.stalls(chance)
    }
}
