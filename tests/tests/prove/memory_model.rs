//! `prove` shows exactly what RC11 allows.

use proptest::prelude::*;
use replait::{FailureKind, Sim};
use replait_tests::litmus::{Outcome, Program, listed, programs, programs_with_plain_data, rc11};
use replait_tests::{for_all, for_each, outcomes};
use std::collections::BTreeSet;

/// Asserts that `program` shows exactly `allowed`, and returns the runs that it took.
fn assert_shows(sim: Sim, program: &Program, allowed: &BTreeSet<Outcome>) -> u64 {
    let (summary, seen) = outcomes(|body| sim.prove(body), || program.execute());
    let (forbidden, missed) = (&seen - allowed, allowed - &seen);
    assert!(seen == *allowed, "forbidden: {forbidden:?}\nmissed: {missed:?}");
    summary.runs()
}

#[test]
fn litmus_tests_show_exactly_their_outcomes_in_few_runs() {
    let (mut runs, mut executions) = (0, 0);
    for_each(&listed(), |_, test| {
        runs += assert_shows(Sim::new(), &test.program, &test.allowed.outcomes);
        executions += test.allowed.executions;
    });
    println!("{runs} runs for {executions} executions");
    assert!(2 * runs <= 3 * executions);
}

#[test]
fn sequential_consistency_shows_exactly_the_sequential_outcomes() {
    for_each(&listed(), |_, test| {
        assert_shows(Sim::new().weak_memory(false), &test.program, &test.allowed.sequential);
    });
}

#[test]
fn a_load_that_waits_for_a_store_sees_it_before_an_equal_one() {
    use replait::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    let body = || {
        let x = AtomicUsize::new(0);
        replait::thread::scope(|scope| {
            scope.spawn(|| [2, 1].map(|value| x.store(value, Relaxed)));
            let reader = scope.spawn(|| [x.load(Relaxed), x.load(Relaxed)]);
            scope.spawn(|| x.store(1, Relaxed));
            reader.join().unwrap()
        })
    };
    assert!(outcomes(|body| replait::prove(body), body).1.contains(&[1, 2]));
}

fn outcomes_match(cases: u32) {
    for_all(cases, programs(), |program| {
        let allowed = rc11::allowed(&program);
        assert_shows(Sim::new(), &program, &allowed.outcomes);
        assert_shows(Sim::new().weak_memory(false), &program, &allowed.sequential);
        Ok(())
    });
}

fn races_match(cases: u32) {
    for_all(cases, programs_with_plain_data(), |program| {
        let failure = Sim::new().shrink(false).try_prove(|| _ = program.execute()).err();
        let expected = rc11::allowed(&program).races.then_some(FailureKind::Race);
        prop_assert_eq!(failure.map(|failure| failure.kind()), expected);
        Ok(())
    });
}

#[test]
fn generated_programs_show_exactly_their_outcomes() {
    outcomes_match(500);
}

#[test]
fn generated_programs_race_exactly_when_rc11_says_so() {
    races_match(300);
}

#[test]
#[ignore = "soak"]
fn many_generated_programs_match_rc11() {
    outcomes_match(30_000);
    races_match(20_000);
}
