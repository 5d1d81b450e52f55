//! Reduction loses nothing: on generated programs, it agrees with trying every choice.

mod generate;
mod program;

use generate::{programs, programs_that_block, settings, with_tickets};
use program::{Observed, Program};
use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;
use replait::{Failure, FailureKind, Fault, Sim};
use replait_tests::{for_all, outcomes};
use std::collections::BTreeSet;

/// A search stops at its first failure, so only one that passes has a set of outcomes.
type Verdict = Result<BTreeSet<Observed>, Failure>;

fn prove(sim: Sim, program: &Program) -> Verdict {
    let (result, seen) = outcomes(|body| sim.try_prove(body), || program.execute());
    result.map(|_| seen)
}

/// Rejects the case if the search takes more than `limit` runs.
fn prove_within(sim: Sim, limit: u64, program: &Program) -> Result<Verdict, TestCaseError> {
    match prove(sim.max_executions(limit), program) {
        Err(failure) if failure.kind() == FailureKind::Incomplete => {
            Err(TestCaseError::reject("too many choices"))
        }
        verdict => Ok(verdict),
    }
}

/// Tries every choice.
fn enumerate(sim: Sim, limit: u64, program: &Program) -> Result<Verdict, TestCaseError> {
    prove_within(sim.reduction(false), limit, program)
}

/// Checks that the search `wide` found all that the search `narrow` did.
fn covers((wide_name, wide): (&str, &Verdict), (name, narrow): (&str, &Verdict)) -> TestCaseResult {
    use FailureKind::{Deadlock, Livelock, Race};
    for failure in [wide, narrow].into_iter().filter_map(|verdict| verdict.as_ref().err()) {
        // No generated program panics, leaks, runs on or depends on anything but the schedule.
        prop_assert!(matches!(failure.kind(), Deadlock | Livelock | Race), "{}", failure);
    }
    match (wide, narrow) {
        (Ok(wide), Ok(narrow)) => {
            let missed = narrow - wide;
            prop_assert!(
                missed.is_empty(),
                "{} missed {:?}, which {} saw",
                wide_name,
                missed,
                name
            );
        }
        (Ok(_), Err(failure)) => {
            prop_assert!(false, "{} missed, of {}: {}", wide_name, name, failure)
        }
        (Err(_), _) => {}
    }
    Ok(())
}

fn agrees_without_a_bound(cases: u32, limit: u64) {
    for_all(cases, (programs(), settings()), |(program, settings)| {
        let naive = ("enumeration", &enumerate(settings.sim(), limit, &program)?);
        let reduced = ("reduction", &prove(settings.sim(), &program));
        covers(reduced, naive)?;
        covers(naive, reduced)
    });
}

/// Reduction may stray past the bound, since it does not tell equivalent schedules apart.
fn agrees_within_a_bound(cases: u32, limit: u64) {
    let programs = prop_oneof![
        programs(),
        programs().prop_map(with_tickets),
        programs_that_block().prop_map(with_tickets)
    ];
    let drawn = (programs, settings(), 0..=2u32, any::<bool>());
    for_all(cases, drawn, |(program, settings, bound, like_loom)| {
        // loom's rules for yields cut loops short in ways that depend on the order of the search.
        let like_loom = like_loom && !program.yields();
        let bounded = || settings.sim().like_loom(like_loom).preemption_bound(bound);
        let naive = enumerate(bounded(), limit, &program)?;
        let reduced = ("bounded reduction", &prove(bounded(), &program));
        covers(reduced, ("bounded enumeration", &naive))?;
        match enumerate(settings.sim(), limit, &program) {
            Ok(unbounded) => covers(("enumeration", &unbounded), reduced),
            Err(_) => Ok(()),
        }
    });
}

/// Sampling reaches programs that are too large to enumerate.
fn covers_sampling(cases: u32, runs: u64) {
    for_all(cases, (programs(), settings()), |(program, settings)| {
        // Sampling has no fault budget. Only stalls run out by themselves, with the deadlines.
        let faults = [Fault::SpuriousWake, Fault::SpuriousCasFailure, Fault::Point];
        let sim = || faults.into_iter().fold(settings.sim(), |sim, it| sim.fault(it, false));
        let (result, seen) =
            outcomes(|body| sim().runs(runs).try_check(body), || program.execute());
        covers(
            ("reduction", &prove_within(sim().fault_budget(u32::MAX), 100 * runs, &program)?),
            ("sampling", &result.map(|_| seen)),
        )
    });
}

fn catches_up_to_no_effect(cases: u32, limit: u64) {
    let extras = (prop::option::of(0..=2u32), any::<bool>());
    for_all(cases, (programs(), settings(), extras), |(program, settings, (bound, like_loom))| {
        let search = |catches_up: bool| {
            let sim = bound.into_iter().fold(settings.sim(), Sim::preemption_bound);
            let sim = sim.like_loom(like_loom).catch_up(catches_up).max_executions(limit);
            let seen = std::sync::Mutex::new(Vec::new());
            let result = sim.try_prove(|| {
                let observed = program.execute();
                seen.lock().unwrap().push(observed);
            });
            (result.map_err(|failure| failure.to_string()), seen.into_inner().unwrap())
        };
        prop_assert_eq!(search(true), search(false));
        Ok(())
    });
}

#[test]
fn catching_up_changes_no_run() {
    catches_up_to_no_effect(200, 300);
}

#[test]
#[ignore = "soak"]
fn catching_up_changes_no_run_of_long_searches() {
    catches_up_to_no_effect(2_000, 3_000);
}

#[test]
fn finds_what_enumeration_finds() {
    agrees_without_a_bound(250, 4_000);
}

#[test]
fn finds_what_enumeration_finds_within_a_preemption_bound() {
    agrees_within_a_bound(225, 1_000);
}

/// The last thread is preempted as it begins to wait. It blocks only if the notifiers hold back.
#[test]
fn a_late_notification_saves_the_waiter_a_preemption() {
    use program::Step::*;
    let lock = || Lock { mutex: 0, block: true, inside: vec![] };
    let (notify, wait) = (|| Notify { all: false }, || Wait { timeout: None, again: false });
    let threads = vec![
        vec![lock(), notify(), wait()],
        vec![notify(), lock()],
        vec![lock(), notify()],
        vec![wait(), wait()],
    ];
    let program = with_tickets(Program { threads, channel: None, arc: false, clock: false });
    let sim = || Sim::new().fault_budget(0).like_loom(true).preemption_bound(2);
    let naive = prove(sim().reduction(false), &program).unwrap();
    assert!(prove(sim(), &program).unwrap().is_superset(&naive));
}

#[test]
fn finds_what_sampling_finds() {
    covers_sampling(200, 200);
}

#[test]
#[ignore = "soak"]
fn finds_what_a_long_enumeration_finds() {
    agrees_without_a_bound(500, 10_000);
}

#[test]
#[ignore = "soak"]
fn finds_what_a_long_enumeration_finds_within_a_preemption_bound() {
    agrees_within_a_bound(750, 5_000);
}

#[test]
#[ignore = "soak"]
fn finds_what_long_sampling_finds() {
    covers_sampling(2_000, 500);
}
