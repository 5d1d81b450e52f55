//! Searches with the default [`Config`]. Each panics with replait's report if a run fails.

use crate::scheduler::*;
use crate::{Config, Runner};
use std::path::Path;

#[track_caller]
fn run(scheduler: impl Scheduler + 'static, f: impl Fn() + Send + Sync + 'static) {
    Runner::new(scheduler, Config::new()).run(f);
}

/// Runs `f` once.
#[track_caller]
pub fn check<F: Fn() + Send + Sync + 'static>(f: F) {
    run(RoundRobinScheduler::new(1), f);
}

/// Runs `f` under a [`RandomScheduler`].
#[track_caller]
pub fn check_random<F: Fn() + Send + Sync + 'static>(f: F, iterations: usize) {
    run(RandomScheduler::new(iterations), f);
}

/// Runs `f` under a [`RandomScheduler`] that starts from `seed`.
#[track_caller]
pub fn check_random_with_seed<F: Fn() + Send + Sync + 'static>(f: F, seed: u64, iterations: usize) {
    run(RandomScheduler::new_from_seed(seed, iterations), f);
}

/// Runs `f` under a [`UrwRandomScheduler`].
#[track_caller]
pub fn check_urw<F: Fn() + Send + Sync + 'static>(f: F, iterations: usize) {
    run(UrwRandomScheduler::new(iterations), f);
}

/// Runs `f` under a [`PctScheduler`].
#[track_caller]
pub fn check_pct<F: Fn() + Send + Sync + 'static>(f: F, iterations: usize, depth: usize) {
    run(PctScheduler::new(depth, iterations), f);
}

/// Runs `f` under a [`DfsScheduler`].
#[track_caller]
pub fn check_dfs<F: Fn() + Send + Sync + 'static>(f: F, max_iterations: Option<usize>) {
    run(DfsScheduler::new(max_iterations, false), f);
}

/// Runs `f` under an [`UncontrolledNondeterminismCheckScheduler`].
#[track_caller]
pub fn check_uncontrolled_nondeterminism<F>(f: F, max_iterations: usize)
where
    F: Fn() + Send + Sync + 'static,
{
    run(UncontrolledNondeterminismCheckScheduler::new(RandomScheduler::new(max_iterations)), f);
}

/// Runs `f` under a [`ReplayScheduler`].
#[track_caller]
pub fn replay<F: Fn() + Send + Sync + 'static>(f: F, encoded_schedule: &str) {
    run(ReplayScheduler::new_from_encoded(encoded_schedule), f);
}

/// Runs `f` under a [`ReplayScheduler`] that is read from a file.
#[track_caller]
pub fn replay_from_file<F: Fn() + Send + Sync + 'static, P: AsRef<Path>>(f: F, path: P) {
    match ReplayScheduler::new_from_file(&path) {
        Ok(scheduler) => run(scheduler, f),
        Err(error) => panic!("cannot read a schedule from {}: {error}", path.as_ref().display()),
    }
}

/// The same as [`replay`], whose failure comes with a timeline.
#[cfg(feature = "annotation")]
#[track_caller]
pub fn annotate_replay<F: Fn() + Send + Sync + 'static>(f: F, encoded_schedule: &str) {
    replay(f, encoded_schedule);
}
