//! The end of a run, after its last join, is searched as well as the rest.

use replait::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use replait::{FailureKind, Sim, thread};
use replait_tests::outcomes;
use std::collections::BTreeSet;

/// The value that is left when three threads each swap in their number.
fn last_of_three() -> usize {
    let last = &AtomicUsize::new(0);
    thread::scope(|scope| (0..3).for_each(|id| _ = scope.spawn(move || last.swap(id, Relaxed))));
    last.load(Relaxed)
}

/// Checks that `choice` has all three results, whichever runs end in it.
fn assert_searched(choice: fn() -> usize) {
    for winner in 0..3 {
        let body = || (last_of_three() == winner).then(choice);
        let (_, seen) = outcomes(|body| replait::prove(body), body);
        assert_eq!(seen, BTreeSet::from([None, Some(0), Some(1), Some(2)]));
    }
}

#[test]
fn threads_that_only_some_runs_end_with() {
    assert_searched(last_of_three);
}

#[test]
fn a_choice_that_only_some_runs_end_with() {
    assert_searched(|| replait::choose(3));
}

#[test]
fn a_failure_that_only_some_runs_end_with() {
    for winner in 0..3 {
        let failure = Sim::new().try_prove(|| assert_ne!(last_of_three(), winner)).unwrap_err();
        assert_eq!(failure.kind(), FailureKind::Panic);
    }
}
