//! The builder's fields and the `LOOM_*` variables.

use crate::{atomics, share};
use loom::model::Builder;
use loom::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::Arc;
use testing::{report, rerun, token};

fn increment_twice(increment: fn(&[AtomicUsize; 1])) {
    let x = atomics();
    let child = share(&x, increment);
    increment(&x);
    child.join().unwrap();
    assert_eq!(x[0].load(SeqCst), 2);
}

fn lose_an_update() {
    increment_twice(|[x]| x.store(x.load(SeqCst) + 1, SeqCst));
}

fn count_runs(builder: &Builder, body: fn()) -> usize {
    let runs = Arc::new(std::sync::atomic::AtomicUsize::new(0));
    let shared = runs.clone();
    builder.check(move || {
        shared.fetch_add(1, SeqCst);
        body();
    });
    runs.load(SeqCst)
}

#[test]
#[ignore = "other tests run it"]
fn needs_a_preemption() {
    loom::model(|| {
        let x = atomics();
        let child = share(&x, |[x]| x.swap(1, SeqCst));
        x[0].swap(2, SeqCst);
        assert_eq!(child.join().unwrap(), 2);
    });
}

#[test]
fn the_bound_comes_from_the_environment() {
    let with = |bound| rerun("settings::needs_a_preemption", &[("LOOM_MAX_PREEMPTIONS", bound)]);
    assert_eq!(with("0"), Ok(()));
    assert!(with(" '1' ").unwrap_err().contains("SEED=r1-"));
    assert!(with("two").unwrap_err().contains("LOOM_MAX_PREEMPTIONS=\"two\" is not valid"));
}

#[test]
fn a_token_replays_its_failure() {
    let first = rerun("settings::needs_a_preemption", &[]).unwrap_err();
    let variables = [("SEED", token(&first)), ("LOOM_MAX_PREEMPTIONS", "0")];
    let again = rerun("settings::needs_a_preemption", &variables).unwrap_err();
    assert_eq!(token(&again), token(&first));
}

#[test]
fn a_model_with_one_execution_runs_once() {
    assert_eq!(count_runs(&Builder::new(), || atomics::<1>()[0].store(1, SeqCst)), 1);
}

#[test]
fn a_limit_on_runs_is_rounded_up_and_passes() {
    let mut builder = Builder::new();
    (builder.max_permutations, builder.checkpoint_interval) = (Some(1), 10);
    let runs = count_runs(&builder, || {
        let x = atomics();
        (0..4).for_each(|_| drop(share(&x, |[x]| x.fetch_add(1, SeqCst))));
    });
    assert_eq!(runs, 10);
}

#[test]
fn a_checkpoint_keeps_a_failure_until_it_is_fixed() {
    let file = format!("{}/checkpoint-{}", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    let mut builder = Builder::new();
    builder.checkpoint_file(&file);
    let check = |body: fn()| builder.check(body);
    let first = report(|| check(lose_an_update));
    assert_eq!(std::fs::read_to_string(&file).unwrap(), token(&first));
    assert_eq!(token(&report(|| check(lose_an_update))), token(&first));
    check(|| increment_twice(|[x]| _ = x.fetch_add(1, SeqCst)));
    std::fs::remove_file(file).unwrap();
}
