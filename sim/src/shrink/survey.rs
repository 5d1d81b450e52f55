//! Tries every schedule with no decision, then every one with one, and so on, while that is cheap.
//!
//! What this finds has the fewest decisions of all, and does not depend on the run that the search
//! happened to fail in. So a small program gets the same report from every seed and strategy.

use super::edits::Witness;
use super::found::Symptom;
use super::route::{Guide, Route};
use super::schedule::STEPS_PER_RUN;
use crate::engine::{Chooser, Decision, Pick, Position, Question, Rules};
use crate::engine::{Scene, Schedule, ThreadId};
use crate::host::Program;

/// In steps. A level that is not expected to fit in what is left is not begun.
const BUDGET: u64 = 3_000_000;
const MOST_RUNS: usize = (BUDGET / STEPS_PER_RUN) as usize;

/// The simplest run that shows `symptom`, unless there are too many simpler ones to try.
pub fn survey(program: Program<'_>, rules: &Rules, symptom: &Symptom) -> Option<Witness> {
    let (mut level, mut spent) = (vec![Schedule::new()], 0);
    while !level.is_empty() {
        let (mut best, mut deeper, mut forecast) = (None::<Witness>, Vec::new(), 0);
        for schedule in level {
            let mut scout = Scout::new(&schedule);
            let run = program.run(rules, &mut scout);
            let price = u64::from(run.steps) + STEPS_PER_RUN;
            spent += price;
            forecast += price * scout.others.len() as u64;
            if symptom.is_in(&run.verdict) {
                let witness = scout.guide.witness(run);
                // Of equals, the one that departs latest has its cause nearest to the failure.
                best = best.filter(|best| best.cost() < witness.cost()).or(Some(witness));
            } else if best.is_none() && forecast <= BUDGET {
                deeper.extend(scout.others.iter().map(|&other| [&schedule[..], &[other]].concat()));
            }
            if spent > 2 * BUDGET {
                return None;
            }
        }
        if best.is_some() || spent + forecast > BUDGET {
            return best;
        }
        level = deeper;
    }
    None
}

/// Follows a schedule, and notes the other answers to the questions after its last decision.
struct Scout {
    guide: Guide,
    /// That decision, until it is reached.
    awaited: Option<Position>,
    others: Vec<Decision>,
}

impl Scout {
    fn new(schedule: &Schedule) -> Self {
        let awaited = schedule.last().map(|decision| decision.at);
        Self { guide: Guide::new(Route::replaying(schedule)), awaited, others: Vec::new() }
    }

    fn note(&mut self, at: Position, answers: impl IntoIterator<Item = u32>) {
        if self.awaited.is_none() {
            let others = answers.into_iter().map(|answer| Decision { at, answer });
            self.others.extend(others.take(MOST_RUNS - self.others.len()));
        }
        self.awaited.take_if(|awaited| *awaited == at);
    }
}

impl Chooser for Scout {
    fn next(&mut self, scene: Scene<'_>) -> Option<ThreadId> {
        let default = scene.default_next();
        let others = scene.runnable().iter().filter(|&thread| Some(thread) != default);
        self.note(scene.position(scene.current(), Question::Next), others.map(|thread| thread.0));
        self.guide.next(scene)
    }

    fn stall(&mut self, scene: Scene<'_>, thread: ThreadId) -> bool {
        self.note(scene.position(thread, Question::Stall), [1]);
        self.guide.stall(scene, thread)
    }

    fn write(&mut self, scene: Scene<'_>) -> u32 {
        let ages = scene.candidates(scene.current()).map(|write| write.age);
        self.note(scene.position(scene.current(), Question::Write), ages.filter(|&age| age > 0));
        self.guide.write(scene)
    }

    fn pick(&mut self, scene: Scene<'_>, pick: Pick, options: u32) -> u32 {
        self.note(scene.position(scene.current(), Question::Pick), 1..options);
        self.guide.pick(scene, pick, options)
    }
}
