//! The calls that start a search.

use super::{Plan, Sim, Summary};
use crate::api::run_main;
use crate::host::with_engine;
use crate::report::{Case, Failure, Trace, silence};
use crate::search::Sampler;
use std::panic::Location;

/// Runs `body` under many sampled schedules, with the default settings of [`Sim`].
///
/// ```
/// use replait::sync::Mutex;
///
/// replait::check(|| {
///     let count = Mutex::new(0);
///     replait::thread::scope(|scope| {
///         scope.spawn(|| *count.lock().unwrap() += 1);
///         scope.spawn(|| *count.lock().unwrap() += 1);
///     });
///     assert_eq!(*count.lock().unwrap(), 2);
/// });
/// ```
///
/// # Panics
///
/// With a report, if a run fails. Also if `SEED` or a `REPLAIT_*` variable is malformed.
#[track_caller]
pub fn check(body: impl Fn() + Sync) -> Summary {
    Sim::new().check(body)
}

impl Sim {
    /// Runs `body` under many sampled schedules.
    ///
    /// # Panics
    ///
    /// With a report, if a run fails. Also as [`try_check`](Self::try_check) does.
    #[track_caller]
    pub fn check(&self, body: impl Fn() + Sync) -> Summary {
        match self.try_check(body) {
            Ok(summary) => summary,
            Err(failure) => failure.raise(),
        }
    }

    /// Like [`check`](Self::check), but returns the failure.
    ///
    /// # Panics
    ///
    /// If `SEED` or a `REPLAIT_*` variable is malformed, or when called inside a run.
    #[track_caller]
    pub fn try_check(&self, body: impl Fn() + Sync) -> Result<Summary, Failure> {
        self.sample(&body)
    }

    /// Traces one sampled run of `body`, whether it passes or fails. The seed decides which.
    #[track_caller]
    pub fn trace(&self, body: impl Fn()) -> Trace {
        let (plan, case, site) = (self.plan(), self.case(), Location::caller());
        let quiet = silence();
        let schedule = with_engine(|engine| {
            let mut sampler = Sampler::new(self.strategy);
            sampler.begin_batch(plan.seed, 0);
            sampler.run(engine, &self.rules, site, &|| run_main(&body));
            engine.schedule().to_vec()
        });
        drop(quiet);
        case.trace(&schedule, &body)
    }

    #[track_caller]
    pub(super) fn case(&self) -> Case {
        Case::new(self.rules.clone(), self.shrink, Location::caller())
    }

    /// The failure that this search is to replay, in place of searching.
    pub(super) fn replay_token(
        &self,
        plan: &Plan,
        case: &Case,
        body: &dyn Fn(),
    ) -> Option<Failure> {
        match &self.token {
            Some(token) => Some(case.replay_here(token, body)),
            None => case.replay(plan.token.as_ref()?, body),
        }
    }

    /// Not generic, so that it is compiled with this crate's profile.
    #[track_caller]
    fn sample(&self, body: &(dyn Fn() + Sync)) -> Result<Summary, Failure> {
        let (plan, case) = (self.plan(), self.case());
        if let Some(failure) = self.replay_token(&plan, &case, body) {
            return Err(failure);
        }
        match self.search(&plan, Location::caller(), body) {
            Ok(tally) => self.conclude(tally),
            Err(found) => Err(case.explain(found, body)),
        }
    }
}
