//! For how long a run lets a thread go on that seems to wait for another.
//!
//! Such a thread should give way soon, or the run is wasted. But a loop that seems to spin may be at
//! work on data that the engine cannot see, and one that yields may give up after so many turns.

use super::Chance;
use crate::engine::{Access, Op, StepId};

#[derive(Clone, Copy)]
pub struct Patience {
    /// Until this step, a loop that changes nothing does not tire its thread.
    with_loops: StepId,
    /// The same for a yield.
    with_yields: StepId,
}

impl Patience {
    /// For a run of about `length` steps.
    pub fn draw(length: StepId, chance: &mut Chance) -> Self {
        let long = |chance: &mut Chance| length.saturating_add(128 * chance.scale(32));
        let (with_loops, with_yields) = match chance.below(64) {
            0 => [long(chance); 2].into(),
            1..16 => (0, 0),
            _ => (length, 0),
        };
        Self { with_loops, with_yields }
    }

    /// Whether a thread that the engine calls tired gives way before `op`.
    #[inline]
    pub fn is_spent(self, steps: StepId, op: &Op) -> bool {
        steps >= if op.action.access == Access::Hint { self.with_yields } else { self.with_loops }
    }

    /// The step from which a run may be starving a thread.
    pub fn overdue(self, length: StepId) -> StepId {
        length.saturating_mul(4).saturating_add(1024).max(self.with_yields)
    }
}
