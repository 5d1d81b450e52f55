//! The brute-force checker is right, so it may judge the simulator.

use replait_tests::for_each;
use replait_tests::litmus::{Op::*, Program, Statement, listed, rc11};
use std::sync::atomic::Ordering::{self, *};

#[test]
fn reproduces_the_listed_outcomes_and_execution_counts() {
    let tests = listed();
    assert_eq!(tests.len(), 153);
    for_each(&tests, |_, test| assert_eq!(rc11::allowed(&test.program), test.allowed));
}

fn hand_over(store: Ordering, load: Ordering) -> rc11::Allowed {
    let sender = vec![WritePlain.into(), Store(0, 1, store).into()];
    let receiver = vec![Load(0, load).into(), Statement { only_if: Some(true), op: ReadPlain }];
    rc11::allowed(&Program { threads: vec![sender, receiver] })
}

#[test]
fn sees_a_race_unless_both_sides_synchronise() {
    assert!(!hand_over(Release, Acquire).races);
    assert!(hand_over(Relaxed, Acquire).races);
    assert!(hand_over(Release, Relaxed).races);
}

#[test]
fn counts_a_skipped_read_once() {
    let writer = vec![Store(0, 1, Relaxed).into(), Store(1, 1, Relaxed).into()];
    let reader =
        vec![Load(1, Relaxed).into(), Statement { only_if: Some(true), op: Load(0, Relaxed) }];
    let allowed = rc11::allowed(&Program { threads: vec![writer, reader] });
    let reads: Vec<_> = allowed.outcomes.iter().map(|outcome| &outcome.reads[1][..]).collect();
    assert_eq!(reads, [&[0][..], &[1, 0], &[1, 1]]);
    assert_eq!(allowed.executions, 3);
}
