//! Scheduling by a ranking of steps.

use super::grain::Grain;
use super::ladder::{Ladder, Rung, TOP};
use super::patience::Patience;
use super::survey::Line;
use super::{Chance, Scheduler};
use crate::engine::{Cover, Op, Scene, StepId, ThreadId};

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

    /// As [`Scheduler::hurries_bookkeeping`].
    fn hurries_bookkeeping(&self) -> bool {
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

/// Runs a thread whose step ranks highest. The running thread wins a tie, unless it is tired.
pub struct Ranked<'a, R> {
    ladder: &'a mut Ladder,
    ranking: R,
    grain: Grain,
    patience: Patience,
    /// Whether another thread could have run at some time since the latest switch.
    has_had_rivals: bool,
    /// The latest pick. The engine's current thread may be another, if it overruled or stalled that.
    picked: Option<ThreadId>,
}

impl<'a, R: Ranking> Ranked<'a, R> {
    pub fn new(ladder: &'a mut Ladder, ranking: R, grain: Grain, patience: Patience) -> Self {
        ladder.clear();
        Self { ladder, ranking, grain, patience, has_had_rivals: false, picked: None }
    }
}

/// Whether `thread` alone can run, and no deadline gives it a reason to stall.
#[inline]
fn has_no_choice(scene: Scene<'_>, thread: ThreadId) -> bool {
    let is_alone = match scene.runnable().words() {
        &[word] => word == 1 << (thread.0 % 64),
        _ => scene.runnable().iter().eq([thread]),
    };
    is_alone && !scene.has_deadlines()
}

impl<R: Ranking> Scheduler for Ranked<'_, R> {
    #[inline]
    fn next(&mut self, scene: Scene<'_>, chance: &mut Chance) -> ThreadId {
        while let Some(thread) = self.ladder.admit(scene.threads()) {
            if let Some(step) = Step::of(scene, thread) {
                self.ladder.put(thread, self.ranking.rank(step, chance));
            }
        }
        self.ranking.stepped(scene, self.ladder, chance);
        if let Some(thread) = self.picked.filter(|&thread| has_no_choice(scene, thread)) {
            // This lease would end at a rival's return, and one for repeats outlasts that.
            if !self.has_had_rivals {
                scene.lease(scene.steps() + LONGEST_LEASE, Cover::All);
            }
            return thread;
        }
        let holder = self.picked.and_then(|thread| Step::of(scene, thread));
        let is_tired = scene.is_tired()
            && holder.is_some_and(|step| self.patience.is_spent(scene.steps(), step.op));
        let holder = holder.map(|step| match is_tired {
            true => (step, self.ranking.rank_tired(step.thread, chance)),
            false => (step, self.ranking.rank(step, chance)),
        });
        let contender = holder.filter(|(step, _)| scene.runnable().contains(step.thread));
        let least = contender.map_or(0, |(_, rung)| rung + u8::from(!is_tired));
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
        self.has_had_rivals =
            self.picked == Some(next.thread) || !has_no_choice(scene, next.thread);
        self.picked = Some(next.thread);
        self.ranking.picked(next, self.ladder, chance);
        let steady = || self.ranking.is_steady(next).then_some(LONGEST_LEASE);
        if !self.has_had_rivals {
            scene.lease(scene.steps() + LONGEST_LEASE, Cover::All);
        } else if let Some(steps) = self.grain.stretch(chance).or_else(steady) {
            scene.lease(self.ranking.next_change().min(scene.steps() + steps), Cover::Repeats);
        }
        next.thread
    }

    fn hurries_bookkeeping(&self) -> bool {
        self.ranking.hurries_bookkeeping()
    }

    fn stalls(&mut self, chance: &mut Chance) -> bool {
        self.ranking.stalls(chance)
    }
}
