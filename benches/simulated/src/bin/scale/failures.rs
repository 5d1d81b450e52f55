//! What follows a failure in a longer and longer run. The unit is one step of that run.

use crate::{Workload, on_threads};
use harness::Clock;
use replait::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use replait::{Failure, Sim};
use std::hint::black_box;

pub const ALL: &[Workload] = &[
    ("shrink", 100, |n| per_step(n, || lose_an_update(Sim::new(), n))),
    ("report", 100, |n| render(n, Failure::to_string)),
    ("page", 100, |n| render(n, |failure| failure.trace().html())),
];

fn per_step<T>(steps: usize, work: impl Fn() -> T) -> f64 {
    Clock::Cpu.typical(|| drop(black_box(work()))) / steps as f64
}

fn render(steps: usize, render: fn(&Failure) -> String) -> f64 {
    let failure = lose_an_update(Sim::new().shrink(false), steps);
    per_step(steps, || render(&failure))
}

fn lose_an_update(sim: Sim, steps: usize) -> Failure {
    const THREADS: usize = 4;
    let rounds = steps / THREADS / 2;
    let verdict = sim.try_check(|| {
        let counter = AtomicUsize::new(0);
        on_threads(THREADS, |_| {
            (0..rounds).for_each(|_| counter.store(counter.load(SeqCst) + 1, SeqCst))
        });
        assert!(counter.load(SeqCst) == THREADS * rounds, "an update was lost");
    });
    verdict.expect_err("the search finds a lost update")
}
