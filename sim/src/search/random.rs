//! The random walk.

use super::{Chance, Scheduler};
use crate::engine::{Scene, ThreadId};

/// Every switch is recorded, so a turn lasts at least this fraction of the run so far. The
/// schedule then grows with the logarithm of the run's length.
const SHORTEST_TURN: u32 = 2048;

/// Gives turns of random length to random threads.
pub struct RandomWalk {
    /// The mean length of a turn, in steps.
    turn: u32,
    left: u32,
}

impl RandomWalk {
    pub fn new(turn: u32) -> Self {
        Self { turn, left: 0 }
    }
}

impl Scheduler for RandomWalk {
    #[inline]
    fn next(&mut self, scene: Scene<'_>, chance: &mut Chance) -> ThreadId {
        if self.left > 0 && !scene.is_tired() && scene.runnable().contains(scene.current()) {
            self.left -= 1;
            return scene.current();
        }
        let turn = self.turn.max(scene.steps() / SHORTEST_TURN);
        self.left = if turn > 1 { chance.below(2 * turn - 1) } else { 0 };
        chance.member(|| scene.runnable().words().iter().copied()).expect("a thread can run")
    }
}
