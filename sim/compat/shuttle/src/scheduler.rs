//! shuttle's built-in schedulers, each of which picks one of replait's searches.

pub use crate::current::TaskId;

use crate::execution::Randomness;
use replait::Strategy;
use replait_compat::report::is_token;
use std::io;
use std::path::Path;

/// How many runs stand in for a schedule of shuttle's own, which means nothing to replait.
const RUNS_FOR_FOREIGN_SCHEDULE: usize = 1_000;

pub(crate) mod sealed {
    /// The search that a scheduler stands for.
    #[derive(Clone, Debug)]
    pub enum Search {
        Sample { strategy: replait::Strategy, runs: usize, seed: Option<u64> },
        Exhaust { max_runs: Option<usize>, randomness: crate::execution::Randomness },
        Replay { token: String },
        CheckRepeats(Box<Search>),
    }

    pub trait Sealed {
        fn search(&self) -> Search;
    }
}

use sealed::{Sealed, Search};

/// One of the schedulers in this module. There can be no others.
pub trait Scheduler: Sealed {}

impl<S: Sealed + ?Sized> Scheduler for S {}

impl<S: Sealed + ?Sized> Sealed for Box<S> {
    fn search(&self) -> Search {
        S::search(self)
    }
}

macro_rules! schedulers {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub struct $name(Search);

        impl Sealed for $name {
            fn search(&self) -> Search {
                self.0.clone()
            }
        }
    )*};
}

schedulers! {
    /// Samples with [`Strategy::Random`].
    RandomScheduler;
    /// Samples with [`Strategy::Pct`].
    PctScheduler;
    /// Samples with [`Strategy::Portfolio`], which is replait's best at rare orders.
    UrwRandomScheduler;
    /// Samples with [`Strategy::Random`]: the order is as fixed, but not that of a round robin.
    RoundRobinScheduler;
    /// Proves the test, and then samples it for the sake of data that is shared through std's types.
    DfsScheduler;
    /// Replays the token of a replait failure. Given a schedule of shuttle's, it samples instead.
    ReplayScheduler;
}

fn sample(strategy: Strategy, runs: usize, seed: Option<u64>) -> Search {
    Search::Sample { strategy, runs, seed }
}

fn pct(depth: usize) -> Strategy {
    Strategy::Pct { depth: depth.try_into().unwrap_or(u32::MAX) }
}

impl RandomScheduler {
    /// So many runs.
    pub fn new(max_iterations: usize) -> Self {
        Self(sample(Strategy::Random, max_iterations, None))
    }

    /// So many runs, from `seed`.
    pub fn new_from_seed(seed: u64, max_iterations: usize) -> Self {
        Self(sample(Strategy::Random, max_iterations, Some(seed)))
    }
}

impl PctScheduler {
    /// So many runs, for bugs of at most this depth.
    pub fn new(max_depth: usize, max_iterations: usize) -> Self {
        Self(sample(pct(max_depth), max_iterations, None))
    }

    /// So many runs, from `seed`, for bugs of at most this depth.
    pub fn new_from_seed(seed: u64, max_depth: usize, max_iterations: usize) -> Self {
        Self(sample(pct(max_depth), max_iterations, Some(seed)))
    }
}

impl UrwRandomScheduler {
    /// So many runs.
    pub fn new(max_iterations: usize) -> Self {
        Self(sample(Strategy::Portfolio, max_iterations, None))
    }

    /// So many runs, from `seed`.
    pub fn new_from_seed(seed: u64, max_iterations: usize) -> Self {
        Self(sample(Strategy::Portfolio, max_iterations, Some(seed)))
    }
}

impl RoundRobinScheduler {
    /// So many runs.
    pub fn new(max_iterations: usize) -> Self {
        Self(sample(Strategy::Random, max_iterations, None))
    }
}

impl Default for RoundRobinScheduler {
    fn default() -> Self {
        Self::new(1)
    }
}

impl DfsScheduler {
    /// Passes after `max_iterations`, if any. Random numbers, if allowed, are the same in every run.
    pub fn new(max_iterations: Option<usize>, allow_random_data: bool) -> Self {
        let randomness = if allow_random_data { Randomness::Fixed } else { Randomness::Refused };
        Self(Search::Exhaust { max_runs: max_iterations, randomness })
    }
}

impl ReplayScheduler {
    /// Replays `encoded_schedule`.
    pub fn new_from_encoded(encoded_schedule: &str) -> Self {
        if is_token(encoded_schedule) {
            return Self(Search::Replay { token: encoded_schedule.into() });
        }
        eprintln!(
            "replait cannot replay shuttle's schedules, and samples {RUNS_FOR_FOREIGN_SCHEDULE} runs"
        );
        Self(sample(Strategy::Portfolio, RUNS_FOR_FOREIGN_SCHEDULE, None))
    }

    /// Replays what the file at `path` holds.
    pub fn new_from_file<P: AsRef<Path>>(path: P) -> io::Result<Self> {
        Ok(Self::new_from_encoded(&std::fs::read_to_string(path)?))
    }

    /// Does nothing: a token always describes a whole run.
    pub fn set_allow_incomplete(&mut self) {}
}

/// Searches as `S` does, and fails a test that takes other steps when a schedule is repeated.
#[derive(Clone, Debug)]
pub struct UncontrolledNondeterminismCheckScheduler<S: Scheduler>(S);

impl<S: Scheduler> UncontrolledNondeterminismCheckScheduler<S> {
    /// Adds the check to `scheduler`.
    pub fn new(scheduler: S) -> Self {
        Self(scheduler)
    }
}

impl<S: Scheduler> Sealed for UncontrolledNondeterminismCheckScheduler<S> {
    fn search(&self) -> Search {
        Search::CheckRepeats(Box::new(self.0.search()))
    }
}

/// Searches as `S` does. replait's own timeline takes the place of shuttle's annotations.
#[derive(Clone, Debug)]
pub struct AnnotationScheduler<S: Scheduler>(S);

impl<S: Scheduler> AnnotationScheduler<S> {
    /// Wraps `scheduler`.
    pub fn new(scheduler: S) -> Self {
        Self(scheduler)
    }
}

impl<S: Scheduler> Sealed for AnnotationScheduler<S> {
    fn search(&self) -> Search {
        self.0.search()
    }
}
