//! Mistakes that a user can make with the futures, each beside its fix.

use crate::*;
use replait::FailureKind;
use replait::sync::Arc;
use replait_futures::{Executor, Strand, run, when_all};
use replait_pool::Pool;

#[derive(Default)]
struct Counter(UnsafeCell<u32>);

// SAFETY: the simulator checks each access.
unsafe impl Sync for Counter {}

fn count_twice(executor: impl Executor + Clone + Send + 'static) {
    let counter = Arc::new(Counter::default());
    let steps = [counter.clone(), counter].map(|counter| {
        // SAFETY: as above.
        run(executor.clone(), move || counter.0.with_mut(|count| unsafe { *count += 1 }))
    });
    when_all(steps).get().unwrap();
}

fn pool(threads: usize) -> Pool {
    Pool::builder().max_threads(threads).build().unwrap()
}

#[test]
fn steps_that_share_state_need_a_strand() {
    let failure = Sim::new().try_check(|| count_twice(pool(2))).unwrap_err();
    assert_eq!(failure.kind(), FailureKind::Race);
    let report = failure.to_string();
    assert!(report.contains("step of future#") && report.contains("reports.rs"), "{report}");
    assert!(!report.contains("core.rs") && !report.contains("gather.rs"), "{report}");
    Sim::new().runs(500).check(|| count_twice(Strand::new(pool(2))));
}

#[test]
fn a_step_must_not_block_on_its_own_strand() {
    let nested = |blocks: bool| {
        let strand = Strand::new(pool(2));
        let outer = run(strand.clone(), || ()).and_then(move |()| {
            let inner = run(strand, || 7);
            if blocks { Future::completed(inner.get()) } else { inner.via(replait_futures::Inline) }
        });
        assert_eq!(outer.get(), Ok(7));
    };
    assert_eq!(Sim::new().try_check(|| nested(true)).unwrap_err().kind(), FailureKind::Deadlock);
    Sim::new().runs(500).check(|| nested(false));
}

#[test]
fn a_forgotten_promise_is_a_leak() {
    let failure = Sim::new().try_check(|| std::mem::forget(pair().0)).unwrap_err();
    assert_eq!(failure.kind(), FailureKind::Leak);
    proves([()], || drop(pair().0));
}
