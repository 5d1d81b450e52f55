//! Turns a search's outcome into a test's.

use replait::{Failure, FailureKind};
use std::path::Path;
use std::time::{Duration, Instant};

/// Limits at which a peer stops searching and passes, where replait would fail as incomplete.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    runs: Option<u64>,
    time: Option<Duration>,
    start: Instant,
}

impl Budget {
    /// A budget whose time starts now.
    pub fn new(runs: Option<u64>, time: Option<Duration>) -> Self {
        Self { runs, time, start: Instant::now() }
    }

    /// `sim`, with its proofs limited to this budget.
    pub fn limit(self, sim: replait::Sim) -> replait::Sim {
        let sim = self.runs.into_iter().fold(sim, replait::Sim::max_executions);
        self.time.into_iter().fold(sim, replait::Sim::time_budget)
    }

    /// Whether `failure`, after so many `runs`, says only that the budget is spent.
    pub fn explains(self, failure: &Failure, runs: u64) -> bool {
        failure.kind() == FailureKind::Incomplete
            && (self.runs.is_some_and(|most| runs >= most)
                || self.time.is_some_and(|most| self.start.elapsed() >= most))
    }
}

/// Panics with the report. It ends in the words that `peer` has for the failure, and holds the
/// message unbroken, because `#[should_panic(expected = ..)]` looks for them.
#[track_caller]
pub fn raise(failure: &Failure, peer: &str, words: Option<&str>) -> ! {
    let mut report = failure.to_string();
    if failure.kind() == FailureKind::Panic && !report.contains(failure.message()) {
        report += &format!("\nthe message in full: {}", failure.message());
    }
    if let Some(words) = words {
        report += &format!("\nin {peer}'s words: {words}");
    }
    panic!("{report}")
}

/// Writes the token that replays `failure` to a file. Trouble with that must not hide the failure.
pub fn save(failure: &Failure, path: &Path) {
    match std::fs::write(path, failure.seed()) {
        Ok(()) => eprintln!("the failure's token is saved in {}", path.display()),
        Err(error) => eprintln!("cannot save the failure's token in {}: {error}", path.display()),
    }
}

/// Whether `text` is meant as a replait token, and not as a peer's schedule.
pub fn is_token(text: &str) -> bool {
    text.trim().get(..3).is_some_and(|start| start.eq_ignore_ascii_case("r1-"))
}
