//! Spends a run's choices on the steps that race.

use super::Chance;
use super::ladder::{Ladder, Rung, TOP};
use super::ranked::{Ranking, Step};
use super::survey::Survey;
use crate::engine::{Scene, StepId, ThreadId};

/// Lets steps whose timing is unlikely to matter go first, and has `ranking` rank the rest.
pub struct Focus<'a, R> {
    ranking: R,
    hurries_bookkeeping: bool,
    /// Present if private steps are hurried.
    survey: Option<&'a Survey>,
}

impl<'a, R> Focus<'a, R> {
    /// Either guess can be wrong, so some runs do without it.
    pub fn new(ranking: R, survey: &'a Survey, chance: &mut Chance) -> Self {
        let hurries_bookkeeping = !chance.one_in(5);
        Self { ranking, hurries_bookkeeping, survey: (!chance.one_in(4)).then_some(survey) }
    }

    #[inline]
    fn hurries(&self, step: Step<'_>) -> bool {
        if step.op.action.is_bookkeeping() {
            self.hurries_bookkeeping
        } else {
            self.survey.is_some_and(|survey| survey.is_private(step.line))
        }
    }
}

impl<R: Ranking> Ranking for Focus<'_, R> {
    #[inline]
    fn rank(&mut self, step: Step<'_>, chance: &mut Chance) -> Rung {
        if self.hurries(step) { TOP } else { self.ranking.rank(step, chance) }
    }

    #[inline]
    fn is_steady(&self, step: Step<'_>) -> bool {
        self.hurries(step) || self.ranking.is_steady(step)
    }

    fn hurries_bookkeeping(&self) -> bool {
        self.hurries_bookkeeping
    }

    #[inline]
    fn next_change(&self) -> StepId {
        self.ranking.next_change()
    }

    #[inline]
    fn rank_tired(&mut self, thread: ThreadId, chance: &mut Chance) -> Rung {
        self.ranking.rank_tired(thread, chance)
    }

    #[inline]
    fn picked(&mut self, step: Step<'_>, ladder: &mut Ladder, chance: &mut Chance) {
        self.ranking.picked(step, ladder, chance);
    }

    #[inline]
    fn stepped(&mut self, scene: Scene<'_>, ladder: &mut Ladder, chance: &mut Chance) {
        self.ranking.stepped(scene, ladder, chance);
    }

    fn stalls(&mut self, chance: &mut Chance) -> bool {
        self.ranking.stalls(chance)
    }
}
