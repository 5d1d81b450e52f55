//! What a second worker adds to a search.

use harness::{Clock, Table};
use replait::Sim;
use simulated::on_replait::load;

/// Workers take runs in batches of 64, so this is one for each.
const RUNS: u64 = 128;

fn main() {
    let mut table = Table::new("Wall time per run", &["two workers", "one"]);
    for &(name, program) in load::ALL {
        let search = |workers| {
            move |rounds| _ = Sim::new().workers(workers).runs(rounds * RUNS).check(program)
        };
        let race = || Clock::Wall.race([&mut search(2), &mut search(1)]);
        table.row(name, || race().map(|seconds| seconds / RUNS as f64));
    }
    table.finish();
}
