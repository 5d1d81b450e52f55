//! The time from each bug's first failure to its report, and the length of that report.

use harness::{Cell, Clock, median, selected};
use replait::Sim;
use simulated::on_replait::bugs::{ALL, Twins};

const SEEDS: u64 = 5;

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

fn print_row(name: &str, samples: &[(f64, f64)]) {
    let (seconds, lines): (Vec<_>, Vec<_>) = samples.iter().copied().unzip();
    let spread = |all: Vec<f64>| (median(all.clone()), all.into_iter().fold(0.0, f64::max));
    let ((usual, worst), (lines, most)) = (spread(seconds), spread(lines));
    println!("{name:<24}{:>12}{:>12}{lines:>8}{most:>8}", Cell::from(usual), Cell::from(worst));
}

fn main() {
    println!("CPU time to shrink a failure and print it, over {SEEDS} seeds\n");
    println!("{:<24}{:>12}{:>12}{:>8}{:>8}", "bug", "median", "worst", "lines", "most");
    let mut all = Vec::new();
    for &(name, run) in ALL.iter().filter(|bug| selected(bug.0)) {
        let samples = Vec::from_iter((0..SEEDS).map(|seed| measure(run, seed)));
        print_row(name, &samples);
        all.extend(samples);
    }
    assert!(!all.is_empty(), "no bug has such a name; run without a filter to see them all");
    print_row("all", &all);
}
