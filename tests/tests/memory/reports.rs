//! Reports explain races and stale reads.

use replait::cell::UnsafeCell;
use replait::sync::atomic::{AtomicU32, Ordering::*};
use replait::{FailureKind, Sim, thread};
use replait_tests::{assert_fails, assert_passes};

#[test]
fn a_race_names_both_accesses_with_thread_and_line() {
    struct Shared(UnsafeCell<()>);
    // SAFETY: the cell holds nothing.
    unsafe impl Sync for Shared {}

    let (write_line, write) = (line!(), |shared: &Shared| shared.0.with_mut(|_| ()));
    let (read_line, read) = (line!(), |shared: &Shared| shared.0.with(|_| ()));
    let reports = assert_fails(FailureKind::Race, || {
        let shared = Shared(UnsafeCell::new(()));
        thread::scope(|scope| {
            let named = |name: &str| thread::Builder::new().name(name.to_owned());
            named("scribe").spawn_scoped(scope, || write(&shared)).unwrap();
            named("critic").spawn_scoped(scope, || read(&shared)).unwrap();
        });
    });
    for report in reports {
        for (name, line) in [("scribe", write_line), ("critic", read_line)] {
            let place = format!("reports.rs:{line}");
            assert!(
                report.lines().any(|row| row.contains(name) && row.contains(&place)),
                "{report}"
            );
        }
    }
}

#[test]
fn an_unsynchronised_load_races_with_a_store() {
    let peek = |join_first: bool| {
        let atomic = AtomicU32::new(0);
        thread::scope(|scope| {
            let writer = scope.spawn(|| atomic.store(1, SeqCst));
            if join_first {
                writer.join().unwrap();
            }
            // SAFETY: a run has one thread going at a time.
            unsafe { atomic.unsync_load() };
        });
    };
    assert_passes(|| peek(true));
    assert_fails(FailureKind::Race, || peek(false));
}

#[test]
fn only_the_stale_read_that_matters_survives_shrinking() {
    for seed in 0..10 {
        let failure = Sim::new().seed(seed).try_check(|| {
            let [noise, payload, flag] = [(); 3].map(|()| AtomicU32::new(0));
            thread::scope(|scope| {
                scope.spawn(|| {
                    (1..5).for_each(|value| noise.store(value, Relaxed));
                    payload.store(7701, Relaxed);
                    payload.store(7702, Relaxed);
                    flag.store(1, Relaxed);
                });
                if flag.load(Relaxed) == 1 {
                    (1..5).for_each(|_| _ = noise.load(Relaxed));
                    assert!(payload.load(Relaxed) != 7701);
                }
            });
        });
        let report = failure.unwrap_err().snapshot();
        let stale: Vec<_> = report.lines().filter(|row| row.contains("stale")).collect();
        assert_eq!(stale.len(), 1, "{report}");
        let explanation = &report[report.find(stale[0]).unwrap()..];
        assert!(explanation.contains("7702"), "the missed store is not named:\n{report}");
    }
}
