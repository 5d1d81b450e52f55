//! How the cost of each feature grows: the same job at one, ten and a hundred times its size.

mod failures;
mod primitives;
mod proofs;
mod quantities;

use harness::{Clock, Table};
use replait::{Sim, thread};

/// A name, the smallest size, and a job that returns its CPU seconds for each unit of a size.
type Workload = (&'static str, usize, fn(usize) -> f64);

/// The seconds for each of the `units` in a run of `body`, over a mix of strategies.
fn per_unit(units: usize, body: impl Fn() + Sync) -> f64 {
    const RUNS: u64 = 8;
    let search = || _ = Sim::new().runs(RUNS).max_steps(u64::MAX).check(&body);
    Clock::Cpu.typical(search) / (RUNS as f64 * units as f64)
}

/// Runs `body` on each of `count` threads, with the thread's number.
fn on_threads(count: usize, body: impl Fn(usize) + Sync) {
    let body = &body;
    thread::scope(|scope| (0..count).for_each(|id| _ = scope.spawn(move || body(id))));
}

fn main() {
    let title =
        "CPU time per unit. The ratio is the lowest such time over that at 100x: 1 is linear";
    let mut table = Table::new(title, &["100x", "10x", "1x"]);
    for (name, size, job) in [primitives::ALL, quantities::ALL, proofs::ALL, failures::ALL].concat()
    {
        table.row(&format!("{name} {size}"), || [100, 10, 1].map(|factor| job(size * factor)));
    }
    table.finish();
}
