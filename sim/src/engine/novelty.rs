//! Finds loops that change things and still get nowhere, as one that sets and clears a flag does.

use super::world::{World, scramble};
use super::{Kind, StepId};
use rustc_hash::FxHashSet;

/// A run that shows more states than this is taken to get somewhere, and they are forgotten.
const MOST_STATES: usize = 3_000;

/// The states that a long run has been seen in. A state is the value of every atomic and gate.
#[derive(Default)]
pub(super) struct Novelty {
    seen: FxHashSet<u64>,
    /// The step at which the latest new one was seen.
    latest: StepId,
    next_look: StepId,
}

impl World {
    /// Looks at the state if that is due, and returns the step since which none has been new.
    pub(super) fn repeats_since(&mut self) -> StepId {
        if self.steps < self.rules.patience {
            return self.steps;
        }
        if self.steps >= self.novelty.next_look {
            let objects = || self.objects.all(Kind::Atomic).chain(self.objects.all(Kind::Gate));
            let state = objects().fold(0, |hash, object| scramble(hash) ^ self.value(object));
            // So that looking costs a small part of a step, however many objects there are.
            let next_look = self.steps.saturating_add(4 * objects().count() as StepId);
            let novelty = &mut self.novelty;
            novelty.next_look = next_look;
            if novelty.seen.len() > MOST_STATES {
                novelty.seen.clear();
            }
            if novelty.seen.insert(state) {
                novelty.latest = self.steps;
            }
        }
        self.novelty.latest
    }
}
