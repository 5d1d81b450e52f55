//! What a passing search says that it saw.

use crate::{count_together, on_threads};
use replait::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use replait::{FailureKind, Sim, choose, discard, reach};

#[test]
fn behaviours_are_the_orders_of_racing_steps() {
    let behaviours = |body: fn()| Sim::new().runs(2_000).check(body).behaviours();
    assert_eq!(behaviours(|| count_together(3, 1)), 6);
    assert_eq!(behaviours(|| count_together(2, 3)), 20);
    assert_eq!(behaviours(|| on_threads(3, |_| AtomicUsize::new(0).store(1, SeqCst))), 1);
}

#[test]
fn many_behaviours_are_estimated_closely() {
    let orders = std::sync::Mutex::new(std::collections::HashSet::new());
    let sim = Sim::new().strategy(replait::Strategy::Random).runs(10_000);
    let summary = sim.check(|| {
        let (count, order) = (AtomicUsize::new(0), std::sync::Mutex::new([0; 15]));
        on_threads(3, |id| {
            for _ in 0..5 {
                let place = count.fetch_add(1, SeqCst);
                order.lock().unwrap()[place] = id as u8;
            }
        });
        orders.lock().unwrap().insert(order.into_inner().unwrap());
    });
    let exact = orders.into_inner().unwrap().len() as u64;
    assert!(summary.to_string().contains("about"), "{summary}");
    // Four standard errors.
    assert!(summary.behaviours().abs_diff(exact) < exact / 12, "{summary}, not {exact}");
}

#[test]
fn a_label_that_no_run_reaches_fails_the_search() {
    let body = || {
        if choose(10) == 0 {
            reach("rare");
        }
    };
    let sim = Sim::new().runs(1_000).must_reach("rare");
    assert!((50..150).contains(&sim.check(body).reached("rare")));
    let failure = sim.must_reach("never").try_check(body).unwrap_err();
    assert_eq!(failure.kind(), FailureKind::Incomplete);
    assert!(failure.to_string().contains(r#"no run reached "never" ("#), "{failure}");
}

#[test]
fn discarded_runs_count_for_nothing() {
    let summary = Sim::new().runs(200).check(|| {
        if choose(2) == 0 {
            reach("doomed");
            discard();
        }
    });
    assert_eq!(summary.runs() + summary.discarded(), 200);
    assert!(summary.discarded() > 50 && summary.reached("doomed") == 0, "{summary:?}");
}

#[test]
fn a_search_that_discards_every_run_fails() {
    let failure = Sim::new().runs(20).try_check(|| discard()).unwrap_err();
    assert_eq!(failure.kind(), FailureKind::Incomplete);
}
