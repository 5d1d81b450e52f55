//! Shrinking keeps the failure, and nothing that the failure does not need.

use crate::corpus::bugs;
use crate::programs::{lost_update, opposite_transfers, relaxed_publication};
use replait::sync::atomic::{AtomicU32, Ordering::*};
use replait::{Failure, Sim, thread};
use replait_tests::for_each;
use std::assert_matches;
use std::collections::BTreeSet;

/// How many preemptions, stale reads and faults the unfolded trace holds.
fn departures(failure: &Failure) -> [usize; 3] {
    let trace = format!("{:#}", failure.trace());
    let count = |words: &[&str]| words.iter().map(|word| trace.matches(word).count()).sum();
    [count(&["└ preempted"]), count(&["└ stale", "└ lands"]), count(&["fault:", "└ stalls"])]
}

fn find(run: bugs::Twins) -> Failure {
    Sim::new().runs(5_000_000).try_check(|| run(false)).unwrap_err()
}

fn assert_is_short_and_replays(run: bugs::Twins, failure: &Failure) {
    assert!(failure.to_string().lines().count() <= 60, "{failure}");
    let replayed = Sim::new().replay(failure.seed()).try_check(|| run(false)).unwrap_err();
    assert_eq!(replayed.trace(), failure.trace());
}

#[test]
fn bugs_shrink_to_the_fewest_departures_that_they_need() {
    let fewest = [
        ("long_prefix", 2),
        ("noisy_lazy_init", 1),
        ("reorder_10", 1),
        ("twostage_20", 1),
        ("wronglock", 1),
    ];
    for_each(&fewest, |name, &preemptions| {
        let run = bugs::ALL.iter().find(|bug| bug.0 == name).unwrap().1;
        let failure = find(run);
        assert_matches!(departures(&failure), [found, 0, 0] if found <= preemptions, "{failure}");
        assert_is_short_and_replays(run, &failure);
    });
}

#[test]
fn a_small_program_gets_the_same_report_from_every_seed() {
    for body in [lost_update, opposite_transfers, relaxed_publication] {
        let trace = |seed, shrink| {
            let failure = Sim::new().seed(seed).shrink(shrink).try_check(body).unwrap_err();
            format!("{:#}", failure.trace())
        };
        let traces = |shrink| BTreeSet::from_iter((0..20).map(|seed| trace(seed, shrink)));
        assert!(traces(false).len() > 1);
        assert_eq!(traces(true).len(), 1);
    }
}

#[test]
fn a_preemption_is_preferred_to_a_stale_read() {
    let failure = crate::failure(|| {
        let count = AtomicU32::new(0);
        let add = || count.store(count.load(Relaxed) + 1, Relaxed);
        thread::scope(|scope| _ = [scope.spawn(add), scope.spawn(add)]);
        assert!(count.load(Relaxed) == 2);
    });
    assert_eq!(departures(&failure), [1, 0, 0], "{failure}");
}

#[test]
fn stale_reads_that_do_not_matter_are_dropped() {
    for seed in 0..5 {
        let failure = Sim::new().seed(seed).try_check(|| {
            let [noise, data, flag] = [0; 3].map(AtomicU32::new);
            thread::scope(|scope| {
                scope.spawn(|| {
                    (1..5).for_each(|value| noise.store(value, Relaxed));
                    data.store(1, Relaxed);
                    flag.store(1, Relaxed);
                });
                scope.spawn(|| {
                    (1..5).for_each(|_| _ = noise.load(Relaxed));
                    assert!(flag.load(Relaxed) <= data.load(Relaxed));
                });
            });
        });
        assert_eq!(departures(&failure.unwrap_err()), [0, 1, 0]);
    }
}

#[test]
fn shrinking_does_not_slip_to_an_easier_failure() {
    let body = || {
        assert!(replait::choose(2) == 0, "the rarer failure");
        panic!("the default failure");
    };
    let message = |seed, shrink| {
        Sim::new().seed(seed).shrink(shrink).try_check(body).unwrap_err().message().to_owned()
    };
    let found = Vec::from_iter((0..20).map(|seed| message(seed, false)));
    assert!(found.iter().any(|message| message.contains("rarer")));
    assert_eq!(Vec::from_iter((0..20).map(|seed| message(seed, true))), found);
}

#[test]
fn a_chosen_value_shrinks_to_the_least_that_fails() {
    let failure = crate::failure(|| assert!(replait::choose(1000) < 137));
    assert!(failure.snapshot().contains("choose → 137"), "{failure}");
}

#[test]
#[ignore = "soak"]
fn every_bug_shrinks_to_a_short_report() {
    for_each(bugs::ALL, |_, &run| assert_is_short_and_replays(run, &find(run)));
}
