//! Exhaustive search: `prove` with its default settings beside loom with no bound.

use harness::{Cell, Clock, Table, alone};
use replait::{FailureKind, Sim};
use simulated::{on_loom, on_replait};
use std::iter::zip;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(20);

/// The time and the runs that a proof takes.
fn replait(program: fn()) -> [Cell; 2] {
    let mut runs = None;
    let seconds = Clock::Cpu.typical(|| {
        match Sim::new().max_executions(u64::MAX).time_budget(PATIENCE).try_prove(program) {
            Ok(summary) => runs = Some(summary.runs()),
            Err(failure) => assert_eq!(failure.kind(), FailureKind::Incomplete, "{failure}"),
        }
    });
    match runs {
        Some(runs) => [Cell::Seconds(seconds), Cell::Count(runs)],
        None => [Cell::Over(seconds), Cell::Absent],
    }
}

fn loom(program: fn()) -> [Cell; 2] {
    static RUNS: AtomicU64 = AtomicU64::new(0);
    if alone() {
        return [Cell::Absent; 2];
    }
    let seconds = Clock::Cpu.typical(|| {
        RUNS.store(0, SeqCst);
        on_loom::explore(None, move || {
            RUNS.fetch_add(1, SeqCst);
            program();
        });
    });
    [Cell::Seconds(seconds), Cell::Count(RUNS.load(SeqCst))]
}

fn main() {
    let mut table = Table::new("CPU time per proof", &["replait", "its runs", "loom", "its runs"]);
    for (&(name, ours), &(_, theirs)) in zip(on_replait::proofs::SMALL, on_loom::proofs::SMALL) {
        table.row(name, || [replait(ours), loom(theirs)].concat());
    }
    for &(name, ours) in on_replait::proofs::LARGE {
        table.row(name, || [replait(ours), [Cell::Absent; 2]].concat());
    }
    table.finish();
}
