//! Probabilistic concurrency testing (Burckhardt, Kothari, Musuvathi and Nagarakatte, 2010).

use super::Chance;
use super::ladder::{Rung, TOP};
use super::ranked::{Ranking, Step};
use crate::engine::{StepId, ThreadId};

/// Threads start on this rung or above, and are demoted to one below it.
const FLOOR: Rung = 16;

/// Gives each thread a priority, and at a few random steps demotes the one that is running.
#[derive(Default)]
pub struct Pct {
    rungs: Vec<Rung>,
    /// The steps of the demotions that are still to come, latest first.
    changes: Vec<StepId>,
}

impl Pct {
    /// Prepares for a run of about `length` steps.
    pub fn start(&mut self, depth: u32, length: StepId, chance: &mut Chance) -> &mut Self {
        self.rungs.clear();
        self.changes.clear();
        self.changes.extend((1..depth.min(length)).map(|_| 1 + chance.below(length)));
        self.changes.sort_unstable_by(|a, b| b.cmp(a));
        self
    }

    #[inline]
    fn rung(&mut self, thread: ThreadId, chance: &mut Chance) -> &mut Rung {
        while self.rungs.len() <= thread.index() {
            self.rungs.push(FLOOR + chance.below((TOP - FLOOR).into()) as Rung);
        }
        &mut self.rungs[thread.index()]
    }
}

impl Ranking for &mut Pct {
    #[inline]
    fn rank(&mut self, Step { scene, thread, .. }: Step<'_>, chance: &mut Chance) -> Rung {
        let is_due = |step: &mut StepId| *step <= scene.steps() && thread == scene.current();
        match self.changes.pop_if(is_due) {
            Some(_) => self.rank_tired(thread, chance),
            None => *self.rung(thread, chance),
        }
    }

    #[inline]
    fn is_steady(&self, _: Step<'_>) -> bool {
        true
    }

    #[inline]
    fn next_change(&self) -> StepId {
        self.changes.last().copied().unwrap_or(StepId::MAX)
    }

    fn rank_tired(&mut self, thread: ThreadId, chance: &mut Chance) -> Rung {
        let demoted = chance.below(FLOOR.into()) as Rung;
        *self.rung(thread, chance) = demoted;
        demoted
    }
}
