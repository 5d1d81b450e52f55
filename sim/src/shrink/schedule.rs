//! Shrinks a schedule to the fewest departures from the default that keep its failure.

use super::edits::{Edit, Witness};
use super::found::{Found, Symptom};
use super::route::{Guide, Route};
use super::survey::survey;
use super::{Trial, minimise, tree_source};
use crate::engine::{Cause, Rules, Schedule};
use crate::host::Program;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;

/// Counted in steps rather than seconds, so that every machine ends at the same schedule.
const BUDGET: u64 = 100_000_000;
/// What starting and unwinding a run costs, in steps.
pub const STEPS_PER_RUN: u64 = 200;
/// Enough to tell a livelock while shrinking. The result is checked with the real patience.
const SHORT_PATIENCE: u32 = 2_000;

/// A schedule that still fails.
pub struct Shrunk {
    pub schedule: Schedule,
    /// Whether taking out any one decision is known to lose the failure.
    pub is_minimal: bool,
}

/// `None` if what was found does not happen again.
pub fn shrink(program: Program<'_>, rules: &Rules, found: &Found) -> Option<Shrunk> {
    let (symptom, schedule, steps) = (&found.symptom, &found.record.schedule, found.record.steps);
    let within = |rules: &Rules| shrink_within(program, rules, symptom, schedule);
    let mut hasty = rules.clone();
    if !matches!(found.record.cause(), Some(Cause::Livelock { .. })) {
        // An edit that makes the run far longer is not a simplification.
        hasty.max_steps = rules.max_steps.min(steps.saturating_mul(4).saturating_add(10_000));
        return within(&hasty);
    }
    hasty.patience = rules.patience.min(SHORT_PATIENCE);
    let holds = |shrunk: &Shrunk| symptom.is_in(&program.replay(rules, &shrunk.schedule).verdict);
    within(&hasty).filter(holds).or_else(|| within(rules))
}

fn shrink_within(
    program: Program<'_>,
    rules: &Rules,
    symptom: &Symptom,
    schedule: &Schedule,
) -> Option<Shrunk> {
    let simplest = survey(program, rules, symptom);
    let simplest = simplest.map(|it| Shrunk { schedule: it.schedule, is_minimal: true });
    simplest.or_else(|| whittle(program, rules, symptom, schedule))
}

/// Edits `schedule` for as long as that makes it simpler.
pub fn whittle(
    program: Program<'_>,
    rules: &Rules,
    symptom: &Symptom,
    schedule: &Schedule,
) -> Option<Shrunk> {
    let follow = |route: Route, spent: &mut u64| {
        let mut guide = Guide::new(route);
        let run = program.run(rules, &mut guide);
        *spent += u64::from(run.steps) + STEPS_PER_RUN;
        symptom.is_in(&run.verdict).then(|| guide.witness(run))
    };
    let mut spent = 0;
    let first = follow(Route::replaying(schedule), &mut spent)?;
    let mut tree = first.new_tree(&mut tree_source(0)).ok()?;
    let mut is_first_trial = true;
    let is_minimal = minimise(&mut tree, |tree| {
        if !std::mem::take(&mut is_first_trial) && spent > BUDGET {
            return Trial::OutOfBudget;
        }
        follow(tree.current(), &mut spent).map_or(Trial::Lost, |witness| tree.offer(witness))
    });
    Some(Shrunk { schedule: tree.best.schedule, is_minimal })
}

impl Strategy for Witness {
    type Tree = RouteTree;
    type Value = Route;

    fn new_tree(&self, _: &mut TestRunner) -> NewTree<Self> {
        let route = Route::replaying(&self.schedule);
        Ok(RouteTree { best: self.clone(), route, round: Vec::new(), nth: 0, improved: true })
    }
}

/// Tries every edit on the best run so far, round after round, until a whole round is in vain.
/// That round has tried to forget each single decision, so the result is minimal.
pub struct RouteTree {
    best: Witness,
    route: Route,
    /// The edits left in this round, the present one last.
    round: Vec<Edit>,
    nth: usize,
    improved: bool,
}

impl RouteTree {
    /// Takes in what the current route really did, which is often less than it asked for.
    fn offer(&mut self, witness: Witness) -> Trial {
        if witness.cost() >= self.best.cost() {
            return Trial::Lost;
        }
        (self.best, self.improved) = (witness, true);
        Trial::StillFails
    }
}

impl ValueTree for RouteTree {
    type Value = Route;

    fn current(&self) -> Route {
        self.route.clone()
    }

    fn simplify(&mut self) -> bool {
        loop {
            match self.round.last() {
                Some(&edit) if self.nth < self.best.instances(edit) => {
                    if let Some(route) = self.best.apply(edit, self.nth) {
                        self.route = route;
                        return true;
                    }
                    self.nth += 1;
                }
                Some(_) => {
                    self.round.pop();
                    self.nth = 0;
                }
                None if std::mem::take(&mut self.improved) => {
                    self.round.extend(self.best.edits().into_iter().rev());
                }
                None => return false,
            }
        }
    }

    fn complicate(&mut self) -> bool {
        self.nth += 1;
        self.simplify()
    }
}
