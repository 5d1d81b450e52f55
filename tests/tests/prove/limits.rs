//! A pass means that every execution within the stated bounds ran.

use replait::sync::atomic::{AtomicUsize, Ordering::*};
use replait::{FailureKind, Fault, Sim, thread};
use replait_tests::outcomes;
use std::process::Command;
use std::sync::atomic::AtomicUsize as RealAtomic;
use std::time::Duration;

fn increments(threads: usize) {
    let counter = AtomicUsize::new(0);
    thread::scope(|scope| {
        (0..threads).for_each(|_| _ = scope.spawn(|| counter.fetch_add(1, Relaxed)))
    });
}

/// Main watches a child count to three. Seeing every number takes five preemptions.
fn watch_a_count() -> [usize; 4] {
    let counter = AtomicUsize::new(0);
    thread::scope(|scope| {
        scope.spawn(|| (1..=3).for_each(|value| counter.store(value, SeqCst)));
        [(); 4].map(|()| counter.load(SeqCst))
    })
}

#[test]
fn a_search_that_is_cut_short_is_incomplete() {
    let needed = replait::prove(|| increments(4)).runs();
    assert_eq!(Sim::new().max_executions(needed).prove(|| increments(4)).runs(), needed);
    let cut_short = [
        Sim::new().max_executions(23).try_prove(|| increments(4)),
        Sim::new().max_steps(3).try_prove(|| increments(4)),
        Sim::new().time_budget(Duration::from_millis(1)).try_prove(|| increments(14)),
    ];
    for verdict in cut_short {
        assert_eq!(verdict.unwrap_err().kind(), FailureKind::Incomplete);
    }
}

#[test]
fn a_program_that_changes_between_runs_is_nondeterministic() {
    let runs = RealAtomic::new(0);
    let verdict = Sim::new().try_prove(|| {
        if runs.fetch_add(1, SeqCst) % 2 == 1 {
            AtomicUsize::new(0).store(1, SeqCst);
            thread::spawn(|| ()).join().unwrap();
        }
        increments(4);
    });
    assert_eq!(verdict.unwrap_err().kind(), FailureKind::Nondeterminism);
}

#[test]
fn the_fault_budget_counts_faults_in_one_execution() {
    for budget in 0..=3 {
        let sim = Sim::new().fault(Fault::Point, true).fault_budget(budget);
        let fired = || (0..3).filter(|_| replait::fault("disk")).count() as u32;
        let (_, seen) = outcomes(|body| sim.prove(body), fired);
        assert!(seen.into_iter().eq(0..=budget));
    }
}

#[test]
fn a_preemption_bound_is_complete_within_itself() {
    let (_, seen) = outcomes(|body| Sim::new().preemption_bound(5).prove(body), watch_a_count);
    assert!(seen.contains(&[0, 1, 2, 3]));
}

#[test]
fn a_preemption_bound_shortens_the_search_and_is_stated() {
    let contend = || {
        let counter = AtomicUsize::new(0);
        let count = || (0..3).for_each(|_| _ = counter.fetch_add(1, SeqCst));
        thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(count)));
    };
    let bounded = Sim::new().preemption_bound(1).prove(contend);
    assert!(bounded.runs() < replait::prove(contend).runs());
    assert!(bounded.to_string().contains("1 preemption"), "{bounded}");
}

#[test]
fn a_failure_replays_from_its_seed_in_one_run() {
    let runs = RealAtomic::new(0);
    let failure = Sim::new().try_prove(|| {
        runs.fetch_add(1, SeqCst);
        assert_ne!(watch_a_count(), [0, 1, 1, 3]);
    });
    let failure = failure.unwrap_err();
    if std::env::var("SEED").is_ok_and(|seed| seed == failure.seed()) {
        return println!("runs: {}\n{}", runs.into_inner(), failure.snapshot());
    }
    let replay = Command::new(std::env::current_exe().unwrap())
        .args(["--nocapture", "a_failure_replays_from_its_seed_in_one_run"])
        .env("SEED", failure.seed())
        .output();
    let printed = String::from_utf8(replay.unwrap().stdout).unwrap();
    assert!(printed.contains(&format!("runs: 1\n{}", failure.snapshot())), "{printed}");
}
