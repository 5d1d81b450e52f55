//! Runs a model in every way that it can go.

use crate::lazy_static::while_usable;
use replait::{Failure, FailureKind, Sim};
use replait_compat::report::{self, Budget};
use replait_compat::settings::{self, is_strict, number, variable};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Duration;

const DEFAULT_MAX_BRANCHES: usize = 1_000;
const DEFAULT_CHECKPOINT_INTERVAL: usize = 20_000;
/// replait takes steps where loom has no branch, as when a thread starts or unlocks.
const STEPS_PER_BRANCH: u64 = 2;
/// Enough steps for replait to tell a loop that waits from one that never ends.
const LONG_RUN: u64 = 2_000_000;

/// Proves `f` with the settings of [`Builder::new`].
///
/// # Panics
///
/// With replait's report, if an execution fails.
#[track_caller]
pub fn model<F: Fn() + Sync + Send + 'static>(f: F) {
    Builder::new().check(f);
}

/// The settings of a model.
#[derive(Debug)]
#[non_exhaustive]
pub struct Builder {
    /// Ignored: there is no limit on threads.
    pub max_threads: usize,
    /// A run fails after twice as many steps, but not before two million unless this is below the
    /// default of 1,000. From `LOOM_MAX_BRANCHES`.
    pub max_branches: usize,
    /// Passes after so many runs, rounded up to a multiple of `checkpoint_interval`. From
    /// `LOOM_MAX_PERMUTATIONS`.
    pub max_permutations: Option<usize>,
    /// Passes after so long. From `LOOM_MAX_DURATION`, in seconds.
    pub max_duration: Option<Duration>,
    /// The most preemptions in one execution. From `LOOM_MAX_PREEMPTIONS`.
    pub preemption_bound: Option<usize>,
    /// Where a failure's token is saved, to be tried first next time. From `LOOM_CHECKPOINT_FILE`.
    pub checkpoint_file: Option<PathBuf>,
    /// How often loom looks at `max_permutations`. From `LOOM_CHECKPOINT_INTERVAL`.
    pub checkpoint_interval: usize,
    /// Ignored: everything is explored.
    pub expect_explicit_explore: bool,
    /// Ignored: reports always have source lines. From `LOOM_LOCATION`.
    pub location: bool,
    /// Prints what a passing search covered. From `LOOM_LOG`.
    pub log: bool,
}

impl Builder {
    /// The settings that the `LOOM_*` variables give.
    ///
    /// # Panics
    ///
    /// If one of them is malformed.
    pub fn new() -> Self {
        let count = |name| number(name).map(|count| count.try_into().unwrap_or(usize::MAX));
        Self {
            max_threads: crate::MAX_THREADS,
            max_branches: count("LOOM_MAX_BRANCHES").unwrap_or(DEFAULT_MAX_BRANCHES),
            max_permutations: count("LOOM_MAX_PERMUTATIONS"),
            max_duration: number("LOOM_MAX_DURATION").map(Duration::from_secs),
            preemption_bound: count("LOOM_MAX_PREEMPTIONS"),
            checkpoint_file: variable("LOOM_CHECKPOINT_FILE").map(PathBuf::from),
            checkpoint_interval: count("LOOM_CHECKPOINT_INTERVAL")
                .unwrap_or(DEFAULT_CHECKPOINT_INTERVAL),
            expect_explicit_explore: false,
            location: std::env::var_os("LOOM_LOCATION").is_some(),
            log: std::env::var_os("LOOM_LOG").is_some(),
        }
    }

    /// Sets the field of the same name.
    pub fn checkpoint_file(&mut self, file: &str) -> &mut Self {
        self.checkpoint_file = Some(file.into());
        self
    }

    /// Proves `f`.
    ///
    /// # Panics
    ///
    /// With replait's report, if an execution fails.
    #[track_caller]
    pub fn check<F: Fn() + Sync + Send + 'static>(&self, f: F) {
        if let Err(failure) = self.prove(&f) {
            self.checkpoint_file.iter().for_each(|file| report::save(&failure, file));
            report::raise(&failure, "loom", looms_words(failure.kind()));
        }
    }

    #[track_caller]
    fn prove(&self, f: &(dyn Fn() + Sync)) -> Result<(), Failure> {
        let runs = AtomicU64::new(0);
        let body = || {
            runs.fetch_add(1, SeqCst);
            while_usable(f);
        };
        if let Some(token) = self.saved_token() {
            // A token that no longer fits says that the failure has been fixed.
            let replayed = self.sim().replay(&token).try_prove(body).err();
            replayed.filter(|it| it.kind() != FailureKind::Nondeterminism).map_or(Ok(()), Err)?;
        }
        let budget = self.budget();
        match budget.limit(self.sim()).try_prove(body) {
            Ok(summary) if self.log => eprintln!("{summary}"),
            Ok(_) => {}
            Err(failure) if budget.explains(&failure, runs.load(SeqCst)) => {
                eprintln!("not a proof: the model's limit ended the search after {runs:?} runs");
            }
            Err(failure) => return Err(failure),
        }
        Ok(())
    }

    fn sim(&self) -> Sim {
        let mut sim = settings::sim().like_loom(!is_strict());
        if let Some(bound) = self.preemption_bound {
            sim = sim.preemption_bound(bound.try_into().unwrap_or(u32::MAX));
        }
        let least = if self.max_branches < DEFAULT_MAX_BRANCHES { 1 } else { LONG_RUN };
        sim.max_steps((self.max_branches as u64).saturating_mul(STEPS_PER_BRANCH).max(least))
    }

    fn budget(&self) -> Budget {
        let interval = self.checkpoint_interval.max(1) as u64;
        let rounded = |runs: usize| (runs.max(1) as u64).checked_next_multiple_of(interval);
        Budget::new(self.max_permutations.and_then(rounded), self.max_duration)
    }

    fn saved_token(&self) -> Option<String> {
        let text = std::fs::read_to_string(self.checkpoint_file.as_ref()?).ok()?;
        report::is_token(&text).then_some(text)
    }
}

impl Default for Builder {
    fn default() -> Self {
        Self::new()
    }
}

fn looms_words(kind: FailureKind) -> Option<&'static str> {
    match kind {
        FailureKind::Deadlock => Some("deadlock"),
        FailureKind::Race => Some("Causality violation"),
        FailureKind::Leak => Some("Arc leaked, or Allocation leaked"),
        FailureKind::Livelock | FailureKind::Incomplete => {
            Some("Model exceeded maximum number of branches")
        }
        _ => None,
    }
}
