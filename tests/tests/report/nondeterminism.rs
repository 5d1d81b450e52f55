//! Failures that do not come back.

use crate::failure;
use replait::sync::Mutex;
use replait::{FailureKind, Sim};
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

#[test]
fn the_report_names_the_first_step_that_differed() {
    for shrink in [false, true] {
        let runs = AtomicU32::new(0);
        let line = line!();
        let found = Sim::new().shrink(shrink).try_check(|| {
            if runs.fetch_add(1, SeqCst) == 3 {
                assert!(Mutex::new(()).lock().is_err(), "only on the fourth run");
            }
            replait::thread::yield_now();
        });
        let found = found.unwrap_err();
        assert_eq!((found.kind(), found.seed()), (FailureKind::Nondeterminism, ""));
        let report = found.to_string();
        let search = format!("in the search: main at nondeterminism.rs:{}", line + 3);
        let replay = format!("in the replay: main at nondeterminism.rs:{}", line + 5);
        for part in [&search, &replay, "only on the fourth run", "HashMap", "real clock", "static"]
        {
            assert!(report.contains(part), "{part:?} is not in:\n{report}");
        }
    }
}

#[test]
fn a_failure_that_comes_and_goes_gets_no_token() {
    let runs = AtomicU32::new(0);
    let found = failure(|| assert!(runs.fetch_add(1, SeqCst) % 5 == 4));
    assert_eq!(found.kind(), FailureKind::Nondeterminism, "{found}");
}

#[test]
fn a_failure_that_feeds_on_earlier_runs_comes_with_a_warning() {
    let runs = AtomicU32::new(0);
    let found = failure(|| assert_eq!(runs.fetch_add(1, SeqCst), 0));
    assert!(found.to_string().contains("may not replay"), "{found}");
    assert!(!failure(crate::lost_update).to_string().contains("note:"));
}
