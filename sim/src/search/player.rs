//! The chooser of one sampled run.

use super::odds::Odds;
use super::random::RandomWalk;
use super::survey::Line;
use super::{Chance, Scheduler};
use crate::engine::{Chooser, Fault, Pick, Scene, StepId, ThreadId};

/// Answers every question but who runs next.
#[derive(Default)]
pub struct Dice {
    pub chance: Chance,
    stale: Odds,
    faults: [Odds; Fault::Point as usize + 1],
}

impl Dice {
    pub fn new(chance: Chance) -> Self {
        Self { chance, ..Self::default() }
    }

    pub fn next_run(&mut self) {
        self.stale.next_run();
        self.faults.iter_mut().for_each(Odds::next_run);
    }
}

pub struct Player<'a, S> {
    scheduler: S,
    dice: &'a mut Dice,
    /// A run that gets this long may be starving a thread, so a fair scheduler takes over.
    overdue: StepId,
    fair: RandomWalk,
}

impl<'a, S> Player<'a, S> {
    pub fn new(scheduler: S, dice: &'a mut Dice, overdue: StepId) -> Self {
        Self { scheduler, dice, overdue, fair: RandomWalk::new(4) }
    }

    fn fires(&mut self, fault: Fault, scene: Scene<'_>, thread: ThreadId) -> bool {
        self.dice.faults[fault as usize].fires(line(scene, thread), &mut self.dice.chance)
    }
}

/// That of `thread`'s latest announced step.
fn line(scene: Scene<'_>, thread: ThreadId) -> Line {
    scene.op(thread).map_or(Line::default(), Line::of)
}

impl<S: Scheduler> Chooser for Player<'_, S> {
    fn next(&mut self, scene: Scene<'_>) -> Option<ThreadId> {
        Some(if scene.steps() < self.overdue {
            self.scheduler.next(scene, &mut self.dice.chance)
        } else {
            self.fair.next(scene, &mut self.dice.chance)
        })
    }

    fn hurries_bookkeeping(&self) -> bool {
        self.scheduler.hurries_bookkeeping()
    }

    fn stall(&mut self, scene: Scene<'_>, thread: ThreadId) -> bool {
        (scene.steps() < self.overdue && self.scheduler.stalls(&mut self.dice.chance))
            || self.fires(Fault::Stall, scene, thread)
    }

    fn write(&mut self, scene: Scene<'_>) -> u32 {
        let (Dice { chance, stale, .. }, thread) = (&mut *self.dice, scene.current());
        if !stale.fires(line(scene, thread), chance) {
            return 0;
        }
        let older = || scene.candidates(thread).skip(1);
        let index = chance.below(older().count() as u32);
        older().nth(index as usize).map_or(0, |write| write.age)
    }

    fn pick(&mut self, scene: Scene<'_>, pick: Pick, options: u32) -> u32 {
        match pick {
            Pick::Fault(fault) => self.fires(fault, scene, scene.current()).into(),
            Pick::Waiter | Pick::Deadline | Pick::Value => self.dice.chance.below(options),
        }
    }
}
