//! Searches over generated inputs, and shrinks an input together with its schedule.

use super::plan::Budget;
use super::{Plan, Sim, Summary, Tally};
use crate::report::{Case, Failure, silence};
use crate::shrink::{Found, Recipe, Trial, minimise, shrink};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::Reason;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// The searches for simpler inputs stop after so many steps in all, or so many inputs.
const SHRINKING_STEPS: u64 = 50_000_000;
const SHRINKING_INPUTS: u16 = 10_000;

/// Like [`check`](crate::check), with inputs from a proptest strategy. A failure's input and its
/// schedule are shrunk together, and its token replays both.
///
/// ```
/// use replait::sync::Mutex;
///
/// replait::check_with(0..4_usize, |threads| {
///     let count = Mutex::new(0);
///     replait::thread::scope(|scope| {
///         for _ in 0..threads {
///             scope.spawn(|| *count.lock().unwrap() += 1);
///         }
///     });
///     assert_eq!(*count.lock().unwrap(), threads);
/// });
/// ```
///
/// # Panics
///
/// As [`check`](crate::check) does.
#[track_caller]
pub fn check_with<S>(inputs: S, body: impl Fn(S::Value) + Sync) -> Summary
where
    S: Strategy<Value: Clone + Sync>,
{
    Sim::new().check_with(inputs, body)
}

impl Sim {
    /// Like [`check_with`], with these settings. The runs are shared among the inputs.
    ///
    /// # Panics
    ///
    /// As [`check`](Self::check) does.
    #[track_caller]
    pub fn check_with<S>(&self, inputs: S, body: impl Fn(S::Value) + Sync) -> Summary
    where
        S: Strategy<Value: Clone + Sync>,
    {
        match self.try_check_with(inputs, body) {
            Ok(summary) => summary,
            Err(failure) => failure.raise(),
        }
    }

    /// Like [`check_with`](Self::check_with), but returns the failure.
    ///
    /// # Panics
    ///
    /// As [`try_check`](Self::try_check) does.
    #[track_caller]
    pub fn try_check_with<S>(
        &self,
        inputs: S,
        body: impl Fn(S::Value) + Sync,
    ) -> Result<Summary, Failure>
    where
        S: Strategy<Value: Clone + Sync>,
    {
        let mut search =
            InputSearch { sim: self, plan: self.plan(), case: self.case(), inputs, body };
        search.replay()?;
        search.sample()
    }
}

struct InputSearch<'a, S, F> {
    sim: &'a Sim,
    plan: Plan,
    case: Case,
    inputs: S,
    body: F,
}

impl<S: Strategy<Value: Clone + Sync>, F: Fn(S::Value) + Sync> InputSearch<'_, S, F> {
    /// Fails if there is a token for this search.
    fn replay(&mut self) -> Result<(), Failure> {
        let from_seed = self.plan.token.as_ref().filter(|token| self.case.may_own(token));
        let Some(token) = self.sim.token.as_ref().or(from_seed) else { return Ok(()) };
        let recipe = token.input.clone().unwrap_or(Recipe { seed: 0, moves: Vec::new() });
        let input = recipe.cook(&self.inputs).map_err(no_input)?;
        self.case.input = Some((format!("{input:?}"), recipe));
        let body = || (self.body)(input.clone());
        match self.sim.token {
            Some(_) => Err(self.case.replay_here(token, &body)),
            None => self.case.replay(token, &body).map_or(Ok(()), Err),
        }
    }

    fn search(&self, input: &S::Value, seed: u64, runs: u64) -> Result<Tally, Found> {
        let (plan, body) = (Plan { seed, runs: Some(runs), ..self.plan.clone() }, &self.body);
        self.sim.search(&plan, self.case.site, &|| body(input.clone()))
    }

    fn sample(&mut self) -> Result<Summary, Failure> {
        let budget @ Budget { runs, steps, .. } = self.plan.budget();
        let mut seeds = ChaCha8Rng::seed_from_u64(self.plan.seed);
        seeds.set_stream(self.plan.shard.index.into());
        let mut tally = Tally::default();
        for nth in 0_u64.. {
            let done = tally.runs + tally.discarded;
            if done >= runs || tally.steps >= steps || (nth > 0 && budget.is_late()) {
                break;
            }
            let recipe = Recipe { seed: seeds.next_u32().into(), moves: Vec::new() };
            let tree = recipe.tree(&self.inputs).map_err(no_input)?;
            // However soon the budget ends, there were a few times more inputs than runs of each.
            match self.search(&tree.current(), recipe.seed, (nth / 4 + 1).min(runs - done)) {
                Ok(more) => tally.add(more),
                Err(mut found) => {
                    found.run += done;
                    return Err(self.explain(tree, recipe, found));
                }
            }
        }
        self.sim.conclude(tally)
    }

    fn explain(&mut self, mut tree: S::Tree, mut recipe: Recipe, mut found: Found) -> Failure {
        let mut input = tree.current();
        let (mut steps, mut tried, mut kept_moves) = (0, 0, 0);
        // A failure that was rare is looked for longer.
        let runs = (8 * found.run).clamp(1_000, 50_000);
        if self.case.shrinks {
            self.simplify(&input, &mut found);
            minimise(&mut tree, |tree| {
                if steps > SHRINKING_STEPS || tried == SHRINKING_INPUTS {
                    return Trial::OutOfBudget;
                }
                tried += 1;
                let candidate = tree.current();
                let affordable = SHRINKING_STEPS / 50 / u64::from(found.record.steps.max(1));
                let again =
                    self.find_again(&candidate, &found, runs.min(affordable + 1), &mut steps);
                recipe.note(again.is_some());
                let Some(again) = again else { return Trial::Lost };
                (input, found.record, kept_moves) = (candidate, again.record, recipe.moves.len());
                Trial::StillFails
            });
        }
        recipe.moves.truncate(kept_moves);
        self.case.input = Some((format!("{input:?}"), recipe));
        self.case.explain(found, &|| (self.body)(input.clone()))
    }

    /// A schedule with few decisions is the likeliest to fit another input too.
    fn simplify(&self, input: &S::Value, found: &mut Found) {
        let (body, _quiet) = (|| (self.body)(input.clone()), silence());
        let (program, rules) = (self.case.program(&body), &self.case.rules);
        let shrunk = shrink(program, rules, found);
        let simpler = shrunk.map(|shrunk| program.replay(rules, &shrunk.schedule));
        if let Some(simpler) = simpler.filter(|simpler| found.symptom.is_in(&simpler.verdict)) {
            *found.record = simpler;
        }
    }

    /// Looks for `known`'s failure with another input: on the same schedule, and then on others.
    fn find_again(
        &self,
        input: &S::Value,
        known: &Found,
        runs: u64,
        steps: &mut u64,
    ) -> Option<Found> {
        let (body, _quiet) = (|| (self.body)(input.clone()), silence());
        let record = self.case.program(&body).replay(&self.case.rules, &known.record.schedule);
        *steps += u64::from(record.steps);
        if known.symptom.is_in(&record.verdict) {
            return Some(Found {
                record: Box::new(record),
                symptom: known.symptom.clone(),
                run: known.run,
            });
        }
        match self.search(input, self.plan.seed, runs) {
            Ok(tally) => {
                *steps += tally.steps;
                None
            }
            Err(found) => {
                *steps += found.run * u64::from(found.record.steps);
                known.symptom.is_in(&found.record.verdict).then_some(found)
            }
        }
    }
}

fn no_input(reason: Reason) -> Failure {
    Failure::incomplete(format!("no input could be made: {reason}"))
}
