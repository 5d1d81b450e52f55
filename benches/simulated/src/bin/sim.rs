//! The cost of a run: replait's default settings beside shuttle's random scheduler.

use harness::{Clock, Table, alone};
use replait::Sim;
use shuttle::scheduler::RandomScheduler;
use simulated::{on_replait, on_shuttle};
use std::iter::zip;

/// The default search changes its strategy from run to run, so fewer runs would be no fair sample.
const FEWEST_RUNS: u64 = 64;

fn main() {
    let mut table = Table::new("CPU time per run", &["replait", "shuttle"]);
    for (&(name, ours), &(_, theirs)) in zip(on_replait::load::ALL, on_shuttle::load::ALL) {
        let ours = &mut |batches| {
            let runs = batches * FEWEST_RUNS;
            assert_eq!(Sim::new().runs(runs).check(ours).runs(), runs);
        };
        let theirs = &mut |runs| {
            let scheduler = RandomScheduler::new_from_seed(0, runs as usize);
            assert_eq!(on_shuttle::sample(scheduler, theirs), runs);
        };
        table.row(name, || {
            if alone() {
                let [ours] = Clock::Cpu.race([ours]);
                return [Some(ours / FEWEST_RUNS as f64), None];
            }
            let [ours, theirs] = Clock::Cpu.race([ours, theirs]);
            [Some(ours / FEWEST_RUNS as f64), Some(theirs)]
        });
    }
    table.finish();
}
