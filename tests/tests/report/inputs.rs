//! Generated inputs.

use crate::child;
use proptest::collection::vec;
use proptest::prelude::*;
use replait::sync::atomic::{AtomicU32, Ordering::SeqCst};
use replait::{FailureKind, Sim, thread};
use std::assert_matches;
use std::collections::BTreeSet;

/// Deposits of 10 and more take a path that can lose one.
fn deposit(amounts: Vec<u32>, fixed: bool) {
    let balance = &AtomicU32::new(0);
    thread::scope(|scope| {
        for &amount in &amounts {
            scope.spawn(move || match amount {
                10.. if !fixed => balance.store(balance.load(SeqCst) + amount, SeqCst),
                _ => _ = balance.fetch_add(amount, SeqCst),
            });
        }
    });
    assert_eq!(balance.load(SeqCst), amounts.iter().sum());
}

fn amounts() -> impl Strategy<Value = Vec<u32>> {
    vec(1..1000_u32, 0..8)
}

#[test]
fn the_input_and_the_schedule_shrink_together() {
    for seed in 0..5 {
        let sim = Sim::new().seed(seed);
        let failure = sim.try_check_with(amounts(), |it| deposit(it, false)).unwrap_err();
        assert_matches!(failure.input(), Some("[1, 10]" | "[10, 1]"), "{failure}");
        assert_eq!(failure.snapshot().matches("preempted").count(), 1, "{failure}");
    }
}

#[test]
fn the_fixed_twin_passes_on_many_inputs_within_the_budget() {
    let seen = std::sync::Mutex::new(BTreeSet::new());
    let summary = Sim::new().runs(1_000).check_with(amounts(), |amounts| {
        seen.lock().unwrap().insert(amounts.clone());
        deposit(amounts, true);
    });
    assert_eq!(summary.runs(), 1_000);
    assert!(seen.into_inner().unwrap().len() > 50);
}

#[test]
fn the_token_replays_both_in_one_run() {
    let found = Sim::new().try_check_with(amounts(), |it| deposit(it, false)).unwrap_err();
    let runs = std::sync::Mutex::new(Vec::new());
    let replayed = Sim::new().replay(found.seed()).try_check_with(amounts(), |amounts| {
        runs.lock().unwrap().push(format!("{amounts:?}"));
        deposit(amounts, false);
    });
    assert_eq!(replayed.unwrap_err().snapshot(), found.snapshot());
    assert_eq!(runs.into_inner().unwrap(), [found.input().unwrap()]);
}

#[test]
fn seed_replays_an_input_in_another_process() {
    if child::role().is_some() {
        replait::check_with(amounts(), |it| deposit(it, false));
    }
    let first = child::run(&mut child::command("test"));
    let again = child::run(child::command("test").env("SEED", first.token()));
    assert!(again.output.contains("replayed"), "{}", again.output);
    assert_eq!(again.steps(), first.steps());
}

#[test]
fn a_strategy_that_makes_nothing_does_not_pass() {
    let nothing = (0..4).prop_filter("never", |_| false);
    let failure = Sim::new().try_check_with(nothing, |_| {}).unwrap_err();
    assert_eq!(failure.kind(), FailureKind::Incomplete);
}

#[test]
fn check_works_inside_a_property_test() {
    let property = |fixed| {
        std::panic::catch_unwind(|| {
            let config = ProptestConfig {
                cases: 20,
                rng_seed: proptest::test_runner::RngSeed::Fixed(1),
                failure_persistence: None,
                ..ProptestConfig::default()
            };
            proptest!(config, |(amount in 1..100_u32)| {
                Sim::new().runs(200).check(|| deposit(vec![1, amount], fixed));
            });
        })
    };
    assert!(property(true).is_ok());
    let message = property(false).unwrap_err().downcast::<String>().unwrap();
    assert!(message.contains("amount = 10\n") && message.contains("preempted"), "{message}");
}
