//! The sample programs get their verdicts from `prove`.

use crate::corpus::{bugs, proofs};
use replait::{FailureKind, Sim};
use replait_tests::for_each;

fn never_clears_a_bug(executions: u64) {
    for_each(bugs::ALL, |name, run| {
        let sim = Sim::new().max_executions(executions).shrink(false);
        let failure = sim.try_prove(|| run(false)).expect_err(name);
        assert_ne!(failure.kind(), FailureKind::Nondeterminism, "{failure}");
    });
}

/// Returns how many twins were proved within `executions`.
fn never_fails_a_twin(executions: u64) -> usize {
    let mut proved = 0;
    for_each(bugs::ALL, |name, run| {
        match Sim::new().max_executions(executions).try_prove(|| run(true)) {
            Ok(_) => proved += 1,
            Err(failure) if failure.kind() == FailureKind::Incomplete => {
                println!("{name} is unfinished")
            }
            Err(failure) => panic!("{failure}"),
        }
    });
    proved
}

#[test]
fn no_bug_is_cleared() {
    never_clears_a_bug(1_000);
}

#[test]
fn no_twin_fails_and_most_are_proved() {
    assert!(2 * never_fails_a_twin(2_000) > bugs::ALL.len());
}

#[test]
fn the_proofs_go_through() {
    for_each(proofs::SMALL, |_, run| _ = replait::prove(run));
}

#[test]
#[ignore = "soak"]
fn verdicts_hold_in_a_long_search() {
    never_clears_a_bug(50_000);
    never_fails_a_twin(50_000);
}
