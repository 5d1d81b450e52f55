//! What a second worker adds to a search of one second.

use harness::{Clock, Table, median};
use replait::Sim;
use simulated::on_replait::load;
use std::time::Duration;

fn seconds_per_run(workers: usize, program: fn()) -> f64 {
    let sim = Sim::new().workers(workers).time_budget(Duration::from_secs(1));
    let (seconds, summary) = Clock::Wall.time(|| sim.check(program));
    seconds / summary.runs() as f64
}

fn main() {
    let mut table = Table::new("Wall time per run", &["two workers", "one"]);
    for &(name, program) in load::ALL {
        table.row(name, || {
            let rounds = [(); 3].map(|()| [2, 1].map(|workers| seconds_per_run(workers, program)));
            [0, 1].map(|column| median(rounds.map(|round| round[column]).into()))
        });
    }
    table.finish();
}
