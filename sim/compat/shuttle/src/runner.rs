use crate::execution::{self, Randomness};
use crate::scheduler::Scheduler;
use crate::scheduler::sealed::Search;
use crate::{Config, FailurePersistence, MaxSteps};
use replait::{Failure, FailureKind, Fault, Sim, Strategy, Summary};
use replait_compat::report::{self, Budget};
use replait_compat::settings::{self, is_strict};
use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};

/// How many sampled runs follow a proof.
const RUNS_AFTER_PROOF: u64 = 1_000;

/// Runs a test under one scheduler.
#[derive(Debug)]
pub struct Runner<S: ?Sized + Scheduler> {
    config: Config,
    scheduler: S,
}

impl<S: Scheduler + 'static> Runner<S> {
    /// A runner with these settings.
    pub fn new(scheduler: S, config: Config) -> Self {
        Self { config, scheduler }
    }

    /// Searches for a failure of `f`, and returns the number of runs.
    ///
    /// # Panics
    ///
    /// With replait's report, if a run fails.
    #[track_caller]
    pub fn run<F: Fn() + Send + Sync + 'static>(self, f: F) -> usize {
        Test::new(&self.config, &f).run(&self.scheduler.search())
    }
}

/// Runs a test under several schedulers, one after another.
#[derive(Debug)]
pub struct PortfolioRunner {
    config: Config,
    searches: Vec<Search>,
}

impl PortfolioRunner {
    /// A runner with no schedulers yet. It always stops at the first failure.
    pub fn new(_stop_on_first_failure: bool, config: Config) -> Self {
        Self { config, searches: Vec::new() }
    }

    /// Adds a scheduler.
    pub fn add(&mut self, scheduler: impl Scheduler + Send + 'static) {
        self.searches.push(scheduler.search());
    }

    /// Searches for a failure of `f`.
    ///
    /// # Panics
    ///
    /// With replait's report, if a run fails.
    #[track_caller]
    pub fn run<F: Fn() + Send + Sync + 'static>(self, f: F) {
        for search in &self.searches {
            Test::new(&self.config, &f).run(search);
        }
    }
}

struct Test<'a> {
    config: &'a Config,
    body: &'a (dyn Fn() + Sync),
    runs: AtomicU64,
    has_threads: AtomicBool,
    checks_repeats: AtomicBool,
}

impl<'a> Test<'a> {
    fn new(config: &'a Config, body: &'a (dyn Fn() + Sync)) -> Self {
        Self {
            config,
            body,
            runs: 0.into(),
            has_threads: false.into(),
            checks_repeats: false.into(),
        }
    }

    #[track_caller]
    fn run(self, search: &Search) -> usize {
        if let Err(failure) = self.search(self.sim(), search) {
            self.persist(&failure);
            report::raise(&failure, "shuttle", shuttles_words(&failure));
        }
        self.runs.into_inner() as usize
    }

    #[track_caller]
    fn search(&self, sim: Sim, search: &Search) -> Result<(), Failure> {
        match *search {
            Search::Sample { strategy, runs, seed } => {
                let seed = settings::number("SHUTTLE_RANDOM_SEED").or(seed);
                let sim = seed.into_iter().fold(sim.strategy(strategy), Sim::seed);
                self.sample(sim, runs as u64, Randomness::Chosen)?;
                let needs_threads = matches!(strategy, Strategy::Pct { .. }) && runs > 1;
                assert!(
                    !needs_threads || self.has_threads.load(SeqCst),
                    "no run started a thread or a task\n\
                     in shuttle's words: test closure did not exercise any concurrency"
                );
                Ok(())
            }
            Search::Exhaust { max_runs, randomness } => {
                self.exhaust(sim, max_runs.map(|runs| runs as u64), randomness)
            }
            Search::Replay { ref token } => self.sample(sim.replay(token), 1, Randomness::Chosen),
            Search::CheckRepeats(ref search) => {
                self.checks_repeats.store(true, SeqCst);
                self.search(sim.strict_replay(true), search)
            }
        }
    }

    #[track_caller]
    fn sample(&self, sim: Sim, runs: u64, randomness: Randomness) -> Result<(), Failure> {
        if runs == 0 {
            return Ok(());
        }
        let sim = self.config.max_time.into_iter().fold(sim.runs(runs), Sim::time_budget);
        if self.checks_repeats.load(SeqCst) {
            return self.sample_twice(&sim, randomness);
        }
        self.conclude(sim.try_check(|| self.execute(randomness)))
    }

    /// Drawing a random number takes no step, so replait's comparison of two runs leaves it out.
    #[track_caller]
    fn sample_twice(&self, sim: &Sim, randomness: Randomness) -> Result<(), Failure> {
        // Other threads may draw after the main one has ended, so each run notes the one before.
        let draws = RefCell::new(Vec::new());
        sim.try_check_twice(&|| {
            draws.borrow_mut().push(execution::draws());
            self.execute(randomness);
        })?;
        let mut draws = draws.into_inner();
        draws.push(execution::draws());
        assert!(
            draws[1..].as_chunks().0.iter().all(|[first, again]| first == again),
            "nondeterminism: under the same schedule, random numbers were drawn at other steps\n\
             in shuttle's words: possible nondeterminism"
        );
        Ok(())
    }

    /// A proof does not see what threads share through std's types, as shuttle's search does.
    /// Sampling makes up for that.
    #[track_caller]
    fn exhaust(
        &self,
        sim: Sim,
        max_runs: Option<u64>,
        randomness: Randomness,
    ) -> Result<(), Failure> {
        let budget = Budget::new(max_runs, self.config.max_time);
        let proof = budget.limit(sim.clone());
        match proof.try_prove(|| self.execute(randomness)) {
            Err(failure) if budget.explains(&failure, self.runs.load(SeqCst)) => return Ok(()),
            outcome => self.conclude(outcome)?,
        }
        let left = max_runs.unwrap_or(u64::MAX).saturating_sub(self.runs.load(SeqCst));
        let may_differ = self.has_threads.load(SeqCst) || self.checks_repeats.load(SeqCst);
        let runs = if may_differ { left.min(RUNS_AFTER_PROOF) } else { 0 };
        self.sample(sim.strategy(Strategy::Portfolio), runs, randomness)
    }

    fn execute(&self, randomness: Randomness) {
        self.runs.fetch_add(1, SeqCst);
        if execution::run(self.config.max_steps, randomness, self.body) {
            self.has_threads.store(true, SeqCst);
        }
    }

    /// replait fails a search in which every run was given up, and shuttle passes it.
    fn conclude(&self, outcome: Result<Summary, Failure>) -> Result<(), Failure> {
        let gives_up = self.gives_up_long_runs();
        match outcome {
            Err(failure) if !(gives_up && failure.kind() == FailureKind::Incomplete) => {
                Err(failure)
            }
            _ => Ok(()),
        }
    }

    fn sim(&self) -> Sim {
        let strict = is_strict();
        let sim = settings::sim().weak_memory(strict).race_check(strict).leak_check(strict);
        // Of all waits, shuttle lets only `park` end for no reason, which is a fault point here.
        let sim = sim.fault(Fault::Point, !strict);
        sim.stack_size(self.config.stack_size)
            .max_steps(self.config.max_steps.in_replaits_steps())
            .discard_long_runs(self.gives_up_long_runs())
    }

    fn gives_up_long_runs(&self) -> bool {
        matches!(self.config.max_steps, MaxSteps::ContinueAfter(_))
    }

    fn persist(&self, failure: &Failure) {
        if let FailurePersistence::File(folder) = &self.config.failure_persistence {
            let folder = folder.clone().unwrap_or_default();
            let mut paths = (0u32..).map(|number| folder.join(format!("schedule{number:03}.txt")));
            paths.find(|path| !path.exists()).iter().for_each(|path| report::save(failure, path));
        }
    }
}

fn shuttles_words(failure: &Failure) -> Option<&'static str> {
    match failure.kind() {
        FailureKind::Deadlock if failure.message().contains("waits for itself") => Some(
            "deadlock! blocked tasks: one tried to acquire a Mutex it already holds, \
             or tried to acquire a RwLock it already holds",
        ),
        FailureKind::Deadlock => Some("deadlock! blocked tasks"),
        FailureKind::Livelock | FailureKind::Incomplete => Some("exceeded max_steps bound"),
        FailureKind::Nondeterminism => Some("possible nondeterminism"),
        _ => None,
    }
}
