//! `SEED=<token>` replays one failure of one test.

use crate::{child, failure, lost_update};
use replait::{FailureKind, Sim};
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

#[test]
fn a_token_replays_the_same_trace_in_one_run() {
    let found = failure(lost_update);
    let runs = AtomicU32::new(0);
    let replayed = Sim::new().replay(found.seed()).try_check(|| {
        runs.fetch_add(1, SeqCst);
        lost_update();
    });
    let replayed = replayed.unwrap_err();
    assert_eq!(runs.into_inner(), 1);
    assert_eq!(replayed.trace(), found.trace());
    assert_eq!((replayed.kind(), replayed.seed()), (FailureKind::Panic, found.seed()));
}

#[test]
fn the_same_search_gives_the_same_report() {
    assert_eq!(failure(lost_update).to_string(), failure(lost_update).to_string());
}

#[test]
fn an_unshrunk_failure_replays_too() {
    let found = Sim::new().shrink(false).try_check(lost_update).unwrap_err();
    let replayed = Sim::new().replay(found.seed()).try_check(lost_update).unwrap_err();
    assert_eq!(replayed.trace(), found.trace());
}

#[test]
fn the_printed_command_replays_in_another_process_until_the_bug_is_fixed() {
    if let Some(role) = child::role() {
        // An earlier search in the same test must let the token pass.
        Sim::new().runs(5).check(|| {});
        replait::check(if role == "fixed" { || {} } else { lost_update });
        return;
    }
    let first = child::run(&mut child::command("buggy"));
    assert_eq!(first.output.matches("panicked at").count(), 1, "{}", first.output);
    let name = std::thread::current().name().unwrap().to_owned();
    assert!(first.output.contains(&format!("cargo test {name}")), "{}", first.output);

    let again = child::run(child::command("buggy").env("SEED", first.token()));
    assert!(!again.passed && again.output.contains("replayed"), "{}", again.output);
    assert_eq!(again.steps(), first.steps());

    let fixed = child::run(child::command("fixed").env("SEED", first.token()));
    assert!(!fixed.passed && fixed.output.contains("no longer fits"), "{}", fixed.output);

    let cut = &first.token()[..first.token().len() - 1];
    let damaged = child::run(child::command("fixed").env("SEED", cut));
    assert!(!damaged.passed && damaged.output.contains("cut short"), "{}", damaged.output);
}

#[test]
fn the_token_of_another_test_is_ignored() {
    if child::role().is_some() {
        assert_eq!(Sim::new().runs(20).check(|| {}).runs(), 20);
        return;
    }
    let other = std::thread::Builder::new().name("another_test".into());
    let token = other.spawn(|| failure(lost_update).seed().to_owned()).unwrap().join().unwrap();
    let outcome = child::run(child::command("bystander").env("SEED", token));
    assert!(outcome.passed && outcome.output.contains("1 passed"), "{}", outcome.output);
}

#[test]
fn a_token_that_leads_to_another_failure_says_so() {
    let sim = Sim::new().replay(failure(lost_update).seed());
    let other = sim.try_check(|| panic!("something else")).unwrap_err();
    assert!(other.message().contains("something else"));
    assert!(other.to_string().contains("no longer fits"), "{other}");
}
