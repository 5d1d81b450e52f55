//! Priorities for source lines.
//!
//! Most bugs need some threads to wait at one line while the others get on. A program has far fewer
//! lines than steps, and the odds that a given line ranks lowest do not fall with the number of
//! threads that run it, nor with the length of the loops around it.

use super::Chance;
use super::ladder::{Ladder, Ranking, Rung, TOP};
use super::survey::Line;
use crate::engine::{Op, Question, Scene, StepId, ThreadId, scramble};

/// What decides a step's priority, beside its line.
#[derive(Clone, Copy, Default)]
enum Detail {
    /// A little noise, so that threads on one line leave it in any order.
    #[default]
    Noise,
    /// Its thread, so that one waits while its siblings pass.
    Thread,
    /// Its thread's previous line, which tells the callers of a helper apart.
    Previous,
    /// How many steps its thread has taken, which tells the turns of a loop apart.
    Count,
}

const DETAILS: [Detail; 6] =
    [Detail::Noise, Detail::Thread, Detail::Previous, Detail::Noise, Detail::Thread, Detail::Count];

/// Ranks steps by a salted hash of their line. The salt changes a few times in a run, which lets
/// waiting threads go on while others are half way.
#[derive(Default)]
pub struct Sites {
    runs: usize,
    detail: Detail,
    salt: u64,
    next_change: StepId,
    longest_phase: StepId,
    previous: Vec<Line>,
}

impl Sites {
    pub fn rewind(&mut self) {
        self.runs = 0;
    }

    /// Prepares for a run of about `length` steps.
    pub fn start(&mut self, length: StepId, chance: &mut Chance) -> &mut Self {
        self.detail = DETAILS[self.runs % DETAILS.len()];
        self.runs += 1;
        self.longest_phase = length / chance.scale(4) + 1;
        self.previous.clear();
        self.begin_phase(0, chance);
        self
    }

    fn begin_phase(&mut self, step: StepId, chance: &mut Chance) {
        self.salt = chance.bits().into();
        self.next_change = step.saturating_add(1 + chance.below(self.longest_phase));
    }
}

impl Ranking for &mut Sites {
    #[inline]
    fn rank(&mut self, scene: Scene<'_>, thread: ThreadId, op: &Op, chance: &mut Chance) -> Rung {
        let line = Line::of(op);
        let (detail, noise) = match self.detail {
            Detail::Noise => (0, chance.below(4)),
            Detail::Thread => (thread.0, 0),
            Detail::Previous => {
                self.previous.resize(scene.threads(), Line::default());
                (std::mem::replace(&mut self.previous[thread.index()], line).0, 0)
            }
            Detail::Count => (scene.position(thread, Question::Next).step, 0),
        };
        let hash = scramble(scramble(u64::from(line.0) << 32 ^ self.salt) ^ u64::from(detail));
        ((hash as u32 >> 26 ^ noise) as Rung).min(TOP - 1)
    }

    #[inline]
    fn picked(&mut self, scene: Scene<'_>, id: ThreadId, ladder: &mut Ladder, chance: &mut Chance) {
        if scene.steps() >= self.next_change {
            self.begin_phase(scene.steps(), chance);
            for other in (0..scene.threads() as u32).map(ThreadId).filter(|&other| other != id) {
                if let Some(op) = scene.op(other) {
                    ladder.shift(other, || self.rank(scene, other, op, chance));
                }
            }
        }
    }
}
