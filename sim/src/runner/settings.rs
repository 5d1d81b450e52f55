//! [`Sim`] and its settings.

use super::plan::Shard;
use crate::engine::{Fault, NEVER, Rules, Time};
use crate::report::Token;
use crate::search::Strategy;
use std::time::Duration;

/// A search with settings of its own. [`check`](crate::check) is `Sim::new().check`.
///
/// Where a setting has an environment variable, the variable counts only if the code leaves the
/// setting alone.
///
/// ```
/// use replait::sync::atomic::{AtomicU32, Ordering::SeqCst};
/// use replait::{FailureKind, Sim, thread};
///
/// let outcome = Sim::new().seed(7).runs(1_000).try_check(|| {
///     let count = AtomicU32::new(0);
///     let increment = || count.store(count.load(SeqCst) + 1, SeqCst);
///     thread::scope(|scope| {
///         scope.spawn(increment);
///         increment();
///     });
///     assert_eq!(count.load(SeqCst), 2);
/// });
/// assert_eq!(outcome.unwrap_err().kind(), FailureKind::Panic);
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing runs until `check` or `prove` is called"]
pub struct Sim {
    pub(super) rules: Rules,
    pub(super) shrink: bool,
    pub(super) strategy: Strategy,
    pub(super) labels: Vec<&'static str>,
    pub(super) seed: Option<u64>,
    pub(super) token: Option<Token>,
    pub(super) runs: Option<u64>,
    pub(super) time: Option<Duration>,
    pub(super) workers: Option<usize>,
    pub(super) shard: Option<Shard>,
    pub(super) preemption_bound: Option<u32>,
    pub(super) fault_budget: u32,
    pub(super) max_executions: Option<u64>,
    pub(super) reduction: bool,
    pub(super) like_loom: bool,
    pub(super) strict_replay: bool,
    pub(super) catches_up: bool,
}

impl Default for Sim {
    fn default() -> Self {
        Self::new()
    }
}

impl Sim {
    /// The default settings, which explore whatever std allows.
    pub fn new() -> Self {
        Self {
            rules: Rules::default(),
            shrink: true,
            strategy: Strategy::default(),
            labels: Vec::new(),
            seed: None,
            token: None,
            runs: None,
            time: None,
            workers: None,
            shard: None,
            preemption_bound: None,
            fault_budget: 1,
            max_executions: None,
            reduction: true,
            like_loom: false,
            strict_replay: true,
            catches_up: true,
        }
    }

    /// Where the search starts. The default is `SEED` if that is a number or `random`, or else 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Replays the failure that printed `token`, and does not search.
    ///
    /// # Panics
    ///
    /// If `token` is malformed.
    #[track_caller]
    pub fn replay(self, token: &str) -> Self {
        match token.trim().parse() {
            Ok(token) => Self { token: Some(token), ..self },
            Err(error) => panic!("cannot replay {token:?}: {error}"),
        }
    }

    /// How many runs to sample, or `REPLAIT_RUNS`.
    ///
    /// With neither this nor a [time budget](Self::time_budget), the search ends after 10,000 runs
    /// or about a million steps, whichever comes first, but not before 64 runs.
    ///
    /// # Panics
    ///
    /// If `runs` is 0.
    #[track_caller]
    pub fn runs(self, runs: u64) -> Self {
        assert!(runs > 0, "a search needs at least one run");
        Self { runs: Some(runs), ..self }
    }

    /// How much real time to search for, or `REPLAIT_TIME`. The run under way is always finished.
    ///
    /// How far the search gets then depends on the machine. A failure replays all the same.
    pub fn time_budget(self, time: Duration) -> Self {
        Self { time: Some(time), ..self }
    }

    /// How many OS threads sample at once, or `REPLAIT_WORKERS`. The default is the caller's alone.
    ///
    /// The result is the same for any number.
    ///
    /// # Panics
    ///
    /// If `workers` is 0.
    #[track_caller]
    pub fn workers(self, workers: usize) -> Self {
        assert!(workers > 0, "a search needs at least one worker");
        Self { workers: Some(workers), ..self }
    }

    /// Makes this search number `index` of `count` that share a seed and no run, or
    /// `REPLAIT_SHARD=index/count`. Each has the whole budget.
    ///
    /// # Panics
    ///
    /// Unless `index` is in `1..=count`.
    #[track_caller]
    pub fn shard(self, index: u32, count: u32) -> Self {
        match Shard::new(index, count) {
            Ok(shard) => Self { shard: Some(shard), ..self },
            Err(error) => panic!("there is no shard {index}/{count}: {error}"),
        }
    }

    /// How to sample schedules. The default is [`Strategy::Portfolio`].
    ///
    /// # Panics
    ///
    /// On a [`Strategy::Pct`] of depth 0.
    #[track_caller]
    pub fn strategy(self, strategy: Strategy) -> Self {
        assert!(strategy != Strategy::Pct { depth: 0 }, "PCT needs a depth of at least 1");
        Self { strategy, ..self }
    }

    /// Whether to shrink a failure before reporting it. On by default.
    pub fn shrink(self, shrink: bool) -> Self {
        Self { shrink, ..self }
    }

    /// Fails the search as incomplete unless some run calls [`reach`](crate::reach) with `label`.
    /// Call it once for each label.
    pub fn must_reach(mut self, label: &'static str) -> Self {
        self.labels.push(label);
        self
    }

    /// Fails a run that is still going after so many steps. The default is 50 million, and the
    /// most is about two billion.
    ///
    /// # Panics
    ///
    /// If `steps` is 0.
    #[track_caller]
    pub fn max_steps(mut self, steps: u64) -> Self {
        assert!(steps > 0, "a run needs at least one step");
        // A failed run takes more steps to unwind, and they are numbered too.
        self.rules.max_steps = steps.min(u64::from(u32::MAX / 2)) as u32;
        self
    }

    /// Gives every thread of a run, the first too, a stack of at least so many bytes. The default
    /// and the least is 2 MiB.
    pub fn stack_size(mut self, bytes: usize) -> Self {
        self.rules.stack_size = Some(bytes);
        self
    }

    /// Whether a run that reaches [`max_steps`](Self::max_steps) is discarded, and does not fail.
    #[doc(hidden)]
    pub fn discard_long_runs(mut self, on: bool) -> Self {
        self.rules.discards_long_runs = on;
        self
    }

    /// Whether a writer that waits for a `RwLock` keeps new readers out. In neither peer does it.
    #[doc(hidden)]
    pub fn writers_first(mut self, on: bool) -> Self {
        self.rules.writers_first = on;
        self
    }

    /// Whether atomics do all that their orderings allow. If not, every load reads the newest
    /// store. On by default.
    pub fn weak_memory(mut self, on: bool) -> Self {
        self.rules.weak_memory = on;
        self
    }

    /// Whether a data race fails the run. On by default.
    pub fn race_check(mut self, on: bool) -> Self {
        self.rules.race_check = on;
        self
    }

    /// Whether an `Arc` or a tracked allocation that outlives the run fails it. On by default.
    pub fn leak_check(mut self, on: bool) -> Self {
        self.rules.leak_check = on;
        self
    }

    /// How long a thread that could run may stall. There is no bound by default. At zero, time
    /// moves only when every thread is blocked.
    pub fn max_stall(mut self, stall: Duration) -> Self {
        self.rules.max_stall = Time::try_from(stall.as_nanos()).unwrap_or(NEVER);
        self
    }

    /// Turns one kind of fault on or off.
    pub fn fault(mut self, fault: Fault, on: bool) -> Self {
        self.rules.allow(fault, on);
        self
    }
}
