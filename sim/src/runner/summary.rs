//! What a search that found nothing has seen.

use super::Sim;
use super::distinct::Distinct;
use crate::engine::Engine;
use crate::report::{Failure, count};
use std::collections::BTreeMap;
use std::fmt;

/// Evidence of what a passing search covered.
///
/// ```
/// let summary = replait::Sim::new().runs(100).check(|| {
///     if replait::choose(2) == 0 {
///         replait::reach("heads");
///     }
/// });
/// assert_eq!(summary.runs(), 100);
/// assert!(summary.reached("heads") > 0);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Summary {
    runs: u64,
    discarded: u64,
    steps: u64,
    behaviours: u64,
    is_estimate: bool,
    reached: BTreeMap<&'static str, u64>,
    /// What a proof depends on.
    bounds: Option<String>,
}

impl Summary {
    pub(super) fn proved(self, bounds: String) -> Self {
        Self { bounds: Some(bounds), ..self }
    }

    /// How many runs passed.
    pub fn runs(&self) -> u64 {
        self.runs
    }

    /// How many runs called [`discard`](crate::discard). They use up the budget, and count for
    /// nothing else.
    pub fn discarded(&self) -> u64 {
        self.discarded
    }

    /// How many steps all runs took.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// How many runs differed in what some step saw, and not just in the order of unrelated steps.
    ///
    /// Above 3,500 this is an estimate, good to a few percent.
    pub fn behaviours(&self) -> u64 {
        self.behaviours
    }

    /// How many runs called [`reach`](crate::reach) with `label`.
    pub fn reached(&self, label: &str) -> u64 {
        self.reached.get(label).copied().unwrap_or(0)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let about = if self.is_estimate { "about " } else { "" };
        let behaviours = count(self.behaviours, "distinct behaviour");
        match &self.bounds {
            Some(bounds) => write!(f, "proved in {}, with {bounds}", count(self.runs, "run"))?,
            None => {
                write!(f, "passed {} with {about}{behaviours}", count(self.runs, "sampled run"))?
            }
        }
        if self.discarded > 0 {
            write!(f, ", and discarded {}", self.discarded)?;
        }
        Ok(())
    }
}

/// A [`Summary`] in the making.
#[derive(Default)]
pub struct Tally {
    pub runs: u64,
    pub discarded: u64,
    pub steps: u64,
    behaviours: Distinct,
    reached: BTreeMap<&'static str, u64>,
}

impl Tally {
    /// Counts the engine's latest run, which passed.
    pub fn record(&mut self, engine: &mut Engine) {
        self.runs += 1;
        self.steps += u64::from(engine.steps());
        self.behaviours.insert(engine.behaviour());
        engine.reached().iter().for_each(|label| *self.reached.entry(label).or_default() += 1);
    }

    /// Counts the engine's latest run, which was discarded.
    pub fn record_discarded(&mut self, engine: &mut Engine) {
        self.discarded += 1;
        self.steps += u64::from(engine.steps());
    }

    pub fn add(&mut self, other: Self) {
        self.runs += other.runs;
        self.discarded += other.discarded;
        self.steps += other.steps;
        self.behaviours.add(other.behaviours);
        for (label, runs) in other.reached {
            *self.reached.entry(label).or_default() += runs;
        }
    }
}

impl Sim {
    /// Passes a search that found no failure, unless it did not test what it was meant to.
    pub(super) fn conclude(&self, tally: Tally) -> Result<Summary, Failure> {
        let Tally { runs, discarded, steps, behaviours, reached } = tally;
        if runs == 0 {
            let all = count(discarded, "run");
            return Err(Failure::incomplete(format!("every run was discarded ({all} in all)")));
        }
        let missed = self.labels.iter().filter(|&label| !reached.contains_key(label));
        let missed = Vec::from_iter(missed.map(|label| format!("{label:?}")));
        if !missed.is_empty() {
            let (labels, all) = (missed.join(" or "), count(runs, "run"));
            return Err(Failure::incomplete(format!("no run reached {labels} ({all} in all)")));
        }
        let is_estimate = !behaviours.is_exact();
        let behaviours = behaviours.count().min(runs);
        Ok(Summary { runs, discarded, steps, behaviours, is_estimate, reached, bounds: None })
    }
}
