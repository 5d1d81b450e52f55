//! How closely a run follows its loops.
//!
//! The turns of a long loop are much alike, and a switch costs several steps' time. So most runs of
//! a program that loops a lot let each thread take many turns at once, and stop it at random ones.

use super::Chance;
use super::survey::Survey;
use crate::engine::StepId;

/// A coarse run cuts each thread's loops into about so many stretches.
const STRETCHES: u32 = 3;
/// Runs of up to so many steps look at every turn. Longer ones do so ever less often...
const SHORT: StepId = 128;
/// ...down to one run in so many.
const RAREST: u32 = 4;

#[derive(Clone, Copy)]
pub struct Grain {
    /// About how many turns of a loop are taken at once.
    turns: u32,
    /// The most steps that this may be.
    steps: StepId,
}

impl Grain {
    pub const FINE: Self = Self { turns: 1, steps: 0 };

    pub fn draw(survey: &Survey, chance: &mut Chance) -> Self {
        let turns = survey.repeats / STRETCHES;
        if turns < 3 || chance.below(survey.length.min(RAREST * SHORT)) < SHORT {
            return Self::FINE;
        }
        Self { turns, steps: survey.length / survey.racers * 2 / STRETCHES }
    }

    /// How many of so many `arrivals` at a line the scheduler will be asked about.
    #[inline]
    pub fn asked(self, arrivals: u32) -> u32 {
        arrivals.div_ceil(self.turns)
    }

    /// For how many steps a thread may now repeat itself, if the run is coarse.
    #[inline]
    pub fn stretch(self, chance: &mut Chance) -> Option<StepId> {
        (self.turns > 1).then(|| 1 + chance.below(self.steps))
    }
}
