//! Partial-order sampling (Yuan, Yang and Gu, 2018).

use super::Chance;
use super::ladder::{Ladder, Rung, TOP};
use super::ranked::{Ranking, Step};
use crate::engine::{Access, Op};

/// How many runnable threads are checked for a race with each step.
const RIVALS: usize = 16;

/// Gives each step a priority of its own, so unrelated steps do not wear a delay down.
pub struct Pos;

impl Ranking for Pos {
    #[inline]
    fn rank(&mut self, _: Step<'_>, chance: &mut Chance) -> Rung {
        draw(chance)
    }

    #[inline]
    fn picked(&mut self, step: Step<'_>, ladder: &mut Ladder, chance: &mut Chance) {
        let Step { scene, thread, op, .. } = step;
        if op.object.is_none() {
            return;
        }
        for rival in scene.runnable().iter().take(RIVALS) {
            if rival != thread && scene.op(rival).is_some_and(|other| races(op, other)) {
                ladder.shift(rival, || draw(chance));
            }
        }
    }
}

fn draw(chance: &mut Chance) -> Rung {
    chance.below(TOP.into()) as Rung
}

fn races(a: &Op, b: &Op) -> bool {
    let both = |test: fn(Access) -> bool| test(a.action.access) && test(b.action.access);
    let reads = |access| matches!(access, Access::Load | Access::Read);
    a.object == b.object && !both(reads) && !both(Access::commutes)
}
