//! The selectively uniform random walk (Zhao, Wolff, Mathur and Roychoudhury, 2025).
//!
//! A plain random walk keeps threads level, so it hardly ever lets a short thread meet the end of a
//! long one. The paper weights each thread by the steps that it has left. Spreading each thread's
//! steps at random over the rungs of the ladder does much the same, at a constant cost per step.

use super::Chance;
use super::grain::Grain;
use super::ladder::{Rung, TOP};
use super::ranked::{Ranking, Step};
use super::survey::{Line, Survey};
use crate::engine::ThreadId;

/// A height is a rung with so many bits of fraction.
const FRACTION: u32 = 20;

/// Interleaves the steps on all lines, or on a random half of them, evenly, and hurries the rest.
#[derive(Default)]
pub struct Uniform {
    /// A bit for each of 64 classes of lines.
    selection: u64,
    descents: Vec<Descent>,
}

/// One thread's way down the ladder.
#[derive(Clone)]
struct Descent {
    height: u32,
    steps_left: u32,
}

const START: Descent = Descent { height: (TOP as u32 - 1) << FRACTION, steps_left: 0 };

impl Uniform {
    pub fn start(&mut self, survey: &Survey, grain: Grain, chance: &mut Chance) -> &mut Self {
        self.selection = u64::from(chance.bits()) << 32 | u64::from(chance.bits());
        if chance.one_in(3) {
            self.selection = u64::MAX;
        }
        self.descents.clear();
        for (thread, line, count) in survey.racing_steps() {
            if self.selects(line) {
                self.descent(thread).steps_left += grain.asked(count);
            }
        }
        self
    }

    #[inline]
    fn selects(&self, line: Line) -> bool {
        self.selection >> (line.0 >> 26) & 1 != 0
    }

    #[inline]
    fn descent(&mut self, thread: ThreadId) -> &mut Descent {
        if self.descents.len() <= thread.index() {
            self.descents.resize(thread.index() + 1, START);
        }
        &mut self.descents[thread.index()]
    }

    #[inline]
    fn descend(&mut self, thread: ThreadId, chance: &mut Chance) -> Rung {
        let Descent { height, steps_left } = self.descent(thread);
        let mean = *height / (1 + (*steps_left).max(1));
        // The gaps between many uniform points are about exponential, and one such point is uniform.
        let gap = match *steps_left {
            0..=2 => chance.below(2 * mean),
            _ => (chance.bits().leading_zeros() * mean + chance.below(mean)) * 2 / 3,
        };
        (*height, *steps_left) = (height.saturating_sub(gap), steps_left.saturating_sub(1));
        (*height >> FRACTION) as Rung
    }
}

impl Ranking for &mut Uniform {
    #[inline]
    fn rank(&mut self, step: Step<'_>, chance: &mut Chance) -> Rung {
        if self.selects(step.line) { self.descend(step.thread, chance) } else { TOP }
    }

    #[inline]
    fn is_steady(&self, step: Step<'_>) -> bool {
        !self.selects(step.line)
    }

    /// A loop that changes nothing may well end by itself, so its thread keeps to its way down.
    fn rank_tired(&mut self, thread: ThreadId, chance: &mut Chance) -> Rung {
        self.descend(thread, chance)
    }
}
