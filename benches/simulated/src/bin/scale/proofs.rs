//! `prove` on more executions, longer executions and more threads. The unit is one of them.

use crate::{Workload, on_threads};
use harness::Clock;
use replait::sync::atomic::{AtomicUsize, Ordering::*};

pub const ALL: &[Workload] = &[
    ("prove_executions", 1_000, executions),
    ("prove_steps", 100, |n| per_unit(n, || race_after(2, n / 2))),
    ("prove_threads", 10, |n| per_unit(n, || race_after(n, 1))),
];

fn per_unit(units: usize, body: impl Fn() + Sync) -> f64 {
    Clock::Cpu.typical(|| _ = replait::prove(&body)) / units as f64
}

/// A race with ten outcomes for each digit of `count`, so that the executions stay short.
fn executions(count: usize) -> f64 {
    per_unit(count, || {
        let counters: Vec<_> = (0..count.ilog10()).map(|_| AtomicUsize::new(0)).collect();
        on_threads(2, |id| {
            for counter in &counters {
                match id {
                    0 => (1..10).for_each(|value| counter.store(value, Relaxed)),
                    _ => _ = counter.load(Relaxed),
                }
            }
        });
    })
}

/// Each thread takes `steps` of its own, and then the first two race.
fn race_after(threads: usize, steps: usize) {
    let shared = AtomicUsize::new(0);
    on_threads(threads, |id| {
        let own = AtomicUsize::new(0);
        (0..steps).for_each(|_| _ = own.fetch_add(1, Relaxed));
        if id < 2 {
            shared.fetch_add(1, Relaxed);
        }
    });
}
