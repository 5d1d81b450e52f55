//! Probabilistic concurrency testing (Burckhardt, Kothari, Musuvathi and Nagarakatte, 2010).

use super::Chance;
use super::ladder::{Ranking, Rung, TOP};
use crate::engine::{Op, Scene, StepId, ThreadId};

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
}

impl Ranking for &mut Pct {
    #[inline]
    fn rank(&mut self, scene: Scene<'_>, thread: ThreadId, _: &Op, chance: &mut Chance) -> Rung {
        if self.rungs.len() <= thread.index() {
            let start = || FLOOR + chance.below((TOP + 1 - FLOOR).into()) as Rung;
            self.rungs.resize_with(thread.index() + 1, start);
        } else if self.changes.pop_if(|step| *step <= scene.steps()).is_some() || scene.is_tired() {
            self.rungs[thread.index()] = chance.below(FLOOR.into()) as Rung;
        }
        self.rungs[thread.index()]
    }
}
