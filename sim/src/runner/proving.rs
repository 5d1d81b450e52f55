//! The calls and the settings of an exhaustive search.

use super::{Sim, Summary, Tally};
use crate::api::run_main;
use crate::engine::{Engine, Verdict};
use crate::host::with_engine;
use crate::prove::{Limits, Proof, Stop, explore};
use crate::report::{Failure, count, silence};
use crate::shrink::Found;
use std::panic::Location;

/// Runs `body` in every way that it can go, with the default settings of [`Sim`].
///
/// ```
/// use replait::sync::atomic::{AtomicUsize, Ordering::Relaxed};
///
/// let summary = replait::prove(|| {
///     let count = AtomicUsize::new(0);
///     replait::thread::scope(|scope| {
///         for _ in 0..3 {
///             scope.spawn(|| count.fetch_add(1, Relaxed));
///         }
///     });
///     assert_eq!(count.load(Relaxed), 3);
/// });
/// assert_eq!(summary.runs(), 6);
/// ```
///
/// # Panics
///
/// With a report, if an execution fails or the search cannot be completed.
#[track_caller]
pub fn prove(body: impl Fn() + Sync) -> Summary {
    Sim::new().prove(body)
}

impl Sim {
    /// Runs `body` in every way that it can go.
    ///
    /// # Panics
    ///
    /// With a report, if an execution fails or the search cannot be completed. Also as
    /// [`try_check`](Self::try_check) does.
    #[track_caller]
    pub fn prove(&self, body: impl Fn() + Sync) -> Summary {
        match self.try_prove(body) {
            Ok(summary) => summary,
            Err(failure) => failure.raise(),
        }
    }

    /// Like [`prove`](Self::prove), but returns the failure.
    ///
    /// # Panics
    ///
    /// As [`try_check`](Self::try_check) does.
    #[track_caller]
    pub fn try_prove(&self, body: impl Fn() + Sync) -> Result<Summary, Failure> {
        self.exhaust(&body)
    }

    /// Limits `prove` to executions in which threads that could go on are switched out at most so
    /// often. There is no bound by default.
    pub fn preemption_bound(self, preemptions: u32) -> Self {
        Self { preemption_bound: Some(preemptions), ..self }
    }

    /// How many faults `prove` injects into one execution. The default is 1.
    pub fn fault_budget(self, faults: u32) -> Self {
        Self { fault_budget: faults, ..self }
    }

    /// Makes `prove` fail as incomplete if it needs more executions than this.
    pub fn max_executions(self, executions: u64) -> Self {
        Self { max_executions: Some(executions), ..self }
    }

    /// Whether `prove` skips executions that are equivalent to one it has tried. On by default.
    pub fn reduction(self, on: bool) -> Self {
        Self { reduction: on, ..self }
    }

    /// Whether `prove` leaves out the executions that loom does, for the sake of loom's stand-in.
    #[doc(hidden)]
    pub fn like_loom(mut self, on: bool) -> Self {
        self.rules.orders_like_loom = on;
        Self { like_loom: on, ..self }
    }

    /// Whether `prove` fails a program that does not repeat its steps under the same schedule.
    #[doc(hidden)]
    pub fn strict_replay(self, on: bool) -> Self {
        Self { strict_replay: on, ..self }
    }

    /// Whether a run of `prove` takes over the work of the one before. It is there to test that.
    #[doc(hidden)]
    pub fn catch_up(self, on: bool) -> Self {
        Self { catches_up: on, ..self }
    }

    /// Not generic, so that it is compiled with this crate's profile.
    #[track_caller]
    fn exhaust(&self, body: &dyn Fn()) -> Result<Summary, Failure> {
        let (plan, mut case, site) = (self.plan(), self.case(), Location::caller());
        case.rules.exact = true;
        if let Some(failure) = self.replay_token(&plan, &case, body) {
            return Err(failure);
        }
        let limits = Limits {
            preemption_bound: self.preemption_bound,
            fault_budget: self.fault_budget,
            max_executions: self.max_executions,
            // The environment's budget is for sampling, which can stop at any time.
            time: self.time,
            reduction: self.reduction,
            like_loom: self.like_loom,
            strict_replay: self.strict_replay,
            catches_up: self.catches_up,
        };
        let mut tally = Tally::default();
        let quiet = silence();
        let result = with_engine(|engine| {
            let mut book = |engine: &mut Engine, verdict: &Verdict| match verdict {
                Verdict::Discarded => tally.record_discarded(engine),
                _ => tally.record(engine),
            };
            match explore(engine, &case.rules, &limits, site, &|| run_main(body), &mut book) {
                Err(Stop::Failed(cause)) => Err(Found::new(engine, cause, tally.runs + 1)),
                other => Ok(other),
            }
        });
        drop(quiet);
        let runs = count(tally.runs + tally.discarded, "run");
        match result.map_err(|found| case.explain(found, body))? {
            Ok(proof) => Ok(self.conclude(tally)?.proved(bounds(&limits, &proof))),
            Err(Stop::Strayed { step, expected }) => Err(Failure::strayed(step, expected)),
            Err(Stop::TooLong(steps)) => Err(Failure::incomplete(format!(
                "an execution was too long to explore, at {steps} steps; `check` can sample it"
            ))),
            Err(stop) => {
                let limit =
                    if matches!(stop, Stop::OutOfTime) { "time_budget" } else { "max_executions" };
                Err(Failure::incomplete(format!(
                    "`{limit}` ended the search after {runs}; raise it, set a `preemption_bound`, \
                     or sample with `check`"
                )))
            }
        }
    }
}

/// All that a proof depends on, in words.
fn bounds(limits: &Limits, proof: &Proof) -> String {
    let mut text = format!("at most {}", count(limits.fault_budget, "fault"));
    match limits.preemption_bound {
        Some(bound) => text += &format!(" and {}", count(bound, "preemption")),
        None => text += " and any number of preemptions",
    }
    if limits.like_loom {
        text += ", under loom's rules for yields and stale reads";
    }
    if proof.has_waits {
        text += ", skipping the fruitless turns of loops that wait";
    }
    if proof.strayed > 0 {
        text += &format!(", but for {} that did not repeat", count(proof.strayed, "schedule"));
    }
    text
}
