//! Spends a run's choices on the steps that race.

use super::Chance;
use super::ladder::{Ladder, Ranking, Rung, TOP};
use super::survey::{Line, Survey, is_bookkeeping};
use crate::engine::{Op, Scene, ThreadId};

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
}

impl<R: Ranking> Ranking for Focus<'_, R> {
    #[inline]
    fn rank(&mut self, scene: Scene<'_>, thread: ThreadId, op: &Op, chance: &mut Chance) -> Rung {
        let hurries = if is_bookkeeping(op) {
            self.hurries_bookkeeping
        } else {
            self.survey.is_some_and(|survey| survey.is_private(Line::of(op)))
        };
        if hurries { TOP } else { self.ranking.rank(scene, thread, op, chance) }
    }

    #[inline]
    fn rank_tired(&mut self, thread: ThreadId, chance: &mut Chance) -> Rung {
        self.ranking.rank_tired(thread, chance)
    }

    #[inline]
    fn picked(&mut self, scene: Scene<'_>, id: ThreadId, ladder: &mut Ladder, chance: &mut Chance) {
        self.ranking.picked(scene, id, ladder, chance);
    }
}
