//! `check` shows what RC11 allows, and nothing else.

use proptest::prelude::*;
use replait::sync::atomic::{AtomicBool, Ordering::Relaxed};
use replait::{FailureKind, Sim, thread};
use replait_tests::litmus::{Outcome, Program, listed, programs, programs_with_plain_data, rc11};
use replait_tests::{for_all, for_each, outcomes};
use std::collections::BTreeSet;

/// Samples `program`, and says whether it showed all of `allowed`. Panics if it shows more.
fn shows_all(sim: Sim, program: &Program, allowed: &BTreeSet<Outcome>) -> bool {
    let (_, seen) = outcomes(|body| sim.check(body), || program.execute());
    let forbidden: Vec<_> = seen.difference(allowed).collect();
    assert!(forbidden.is_empty(), "forbidden outcomes {forbidden:?}");
    seen == *allowed
}

/// Gives each listed test the first of `budgets` in which it shows every outcome.
fn assert_nine_in_ten_show_all(budgets: &[u64]) {
    let (tests, mut partial) = (listed(), Vec::new());
    for_each(&tests, |name, test| {
        let enough =
            |&runs| shows_all(Sim::new().runs(runs), &test.program, &test.allowed.outcomes);
        partial.extend((!budgets.iter().any(enough)).then(|| name.to_owned()));
    });
    println!("{} of {} tests lack an outcome: {partial:?}", partial.len(), tests.len());
    assert!(partial.len() * 10 <= tests.len());
}

#[test]
fn litmus_tests_show_their_allowed_outcomes_only() {
    assert_nine_in_ten_show_all(&[400, 3_000, 20_000]);
}

#[test]
#[ignore = "soak"]
fn litmus_tests_show_their_allowed_outcomes_only_in_a_long_search() {
    assert_nine_in_ten_show_all(&[20_000]);
}

#[test]
fn sequential_consistency_shows_no_weak_outcome() {
    for_each(&listed(), |_, test| {
        shows_all(Sim::new().weak_memory(false).runs(200), &test.program, &test.allowed.sequential);
    });
}

fn generated_programs_stay_within_rc11(cases: u32, runs: u64) {
    for_all(cases, programs(), |program| {
        shows_all(Sim::new().runs(runs), &program, &rc11::allowed(&program).outcomes);
        Ok(())
    });
    for_all(cases, programs_with_plain_data(), |program| {
        if let Err(failure) =
            Sim::new().runs(runs).shrink(false).try_check(|| _ = program.execute())
        {
            prop_assert_eq!(failure.kind(), FailureKind::Race, "{}", failure);
            prop_assert!(rc11::allowed(&program).races, "a false alarm: {}", failure);
        }
        Ok(())
    });
}

#[test]
fn generated_programs_raise_no_false_alarm() {
    generated_programs_stay_within_rc11(200, 200);
}

#[test]
#[ignore = "soak"]
fn many_generated_programs_raise_no_false_alarm() {
    generated_programs_stay_within_rc11(5_000, 1_000);
}

#[test]
fn a_relaxed_spin_loop_ends() {
    for pause in [|| (), replait::hint::spin_loop, thread::yield_now] {
        replait::check(|| {
            let (ping, pong) = (AtomicBool::new(false), AtomicBool::new(false));
            let wait_for = |flag: &AtomicBool| {
                while !flag.load(Relaxed) {
                    pause();
                }
            };
            thread::scope(|scope| {
                scope.spawn(|| {
                    wait_for(&ping);
                    pong.store(true, Relaxed);
                });
                ping.store(true, Relaxed);
                wait_for(&pong);
            });
        });
    }
}
