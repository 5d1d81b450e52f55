//! Priorities for source lines.
//!
//! A program has far fewer lines than steps, and the odds that a given line ranks lowest do not
//! fall with the number of threads that run it, nor with the length of the loops around it.

use super::Chance;
use super::ladder::{Ladder, Rung, TOP};
use super::ranked::{Ranking, Step};
use crate::engine::{Question, StepId, ThreadId};

/// What decides a step's priority, beside its line.
#[derive(Clone, Copy)]
enum Detail {
    Nothing,
    /// Its object, which tells the callers of a helper apart.
    Object,
    /// How many steps its thread has taken, which tells the turns of a loop apart.
    Count,
}

/// Ranks steps by a salted hash of their line. The salt changes a few times in a run, which lets
/// waiting threads go on while others are half way.
pub struct Sites {
    detail: Detail,
    salt: u32,
    next_change: StepId,
    longest_phase: StepId,
}

impl Sites {
    /// For a run of about `length` steps.
    pub fn new(length: StepId, chance: &mut Chance) -> Self {
        let details = [Detail::Nothing, Detail::Nothing, Detail::Object, Detail::Count];
        let (detail, longest_phase) = (details[chance.below(4) as usize], length / chance.scale(8));
        let mut sites = Self { detail, salt: 0, next_change: 0, longest_phase };
        sites.begin_phase(0, chance);
        sites
    }

    fn begin_phase(&mut self, step: StepId, chance: &mut Chance) {
        self.salt = chance.bits();
        // Short phases would leave nothing of the lines' order.
        self.next_change = step.saturating_add(8 + chance.below(self.longest_phase));
    }
}

impl Ranking for Sites {
    #[inline]
    fn rank(&mut self, step: Step<'_>, chance: &mut Chance) -> Rung {
        let detail = match self.detail {
            Detail::Nothing => 0,
            Detail::Object => step.op.object.map_or(0, |object| object.index() as u32),
            Detail::Count => step.scene.position(step.thread, Question::Next).step,
        };
        // The noise lets threads on one line leave it in any order.
        let rung = step.line.salted(self.salt.wrapping_add(detail)) >> 26 ^ chance.below(4);
        (rung as Rung).min(TOP - 1)
    }

    #[inline]
    fn is_steady(&self, _: Step<'_>) -> bool {
        !matches!(self.detail, Detail::Count)
    }

    #[inline]
    fn next_change(&self) -> StepId {
        self.next_change
    }

    #[inline]
    fn picked(&mut self, step: Step<'_>, ladder: &mut Ladder, chance: &mut Chance) {
        let Step { scene, thread, .. } = step;
        if scene.steps() >= self.next_change {
            self.begin_phase(scene.steps(), chance);
            let others = (0..scene.threads() as u32).map(ThreadId).filter(|&other| other != thread);
            for other in others.filter_map(|other| Step::of(scene, other)) {
                ladder.shift(other.thread, || self.rank(other, chance));
            }
        }
    }
}
