//! The time from each bug's first failure to its report, and the length of that report.

use harness::{Cell, Clock, Table, median};
use replait::Sim;
use simulated::on_replait::bugs::{ALL, Twins};

const SEEDS: u64 = 5;
/// In seconds.
const GOAL: f64 = 2.0;

/// The seconds to a report less those to the first failure, and the report's lines.
fn measure(run: Twins, seed: u64) -> (f64, f64) {
    let search = |shrink| {
        let sim = Sim::new().seed(seed).runs(5_000_000).shrink(shrink);
        sim.try_check(|| run(false)).expect_err("the search finds every bug")
    };
    let (found, _) = Clock::Cpu.time(|| search(false));
    let (reported, report) = Clock::Cpu.time(|| search(true).to_string());
    ((reported - found).max(0.0), report.lines().count() as f64)
}

fn main() {
    let title = format!("CPU time to shrink a failure and print it: the worst of {SEEDS} seeds");
    let mut table = Table::new(&title, &["replait", "goal", "lines"]);
    let (mut times, mut lengths) = (Vec::new(), Vec::new());
    for &(name, run) in ALL {
        table.row(name, || {
            let samples = (0..SEEDS).map(|seed| measure(run, seed));
            let (seconds, lines) = samples.fold((0.0, 0.0), |a, b| (b.0.max(a.0), b.1.max(a.1)));
            times.push(seconds);
            lengths.push(lines);
            [seconds.into(), GOAL.into(), Cell::Count(lines as u64)]
        });
    }
    if !times.is_empty() {
        println!("median {}, {} lines", Cell::from(median(times)), median(lengths));
    }
    table.finish();
}
