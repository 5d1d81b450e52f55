//! A run takes over the clocks of the one before. That hides no race, and makes up none.

use replait::cell::UnsafeCell;
use replait::sync::Mutex;
use replait::sync::atomic::Ordering::{self, *};
use replait::sync::atomic::{AtomicBool, AtomicUsize};
use replait::{FailureKind, Sim, thread};
use std::sync::atomic::AtomicUsize as RealAtomic;

#[derive(Default)]
struct Data(UnsafeCell<u32>);

// SAFETY: nothing goes through the pointers.
unsafe impl Sync for Data {}

impl Data {
    fn write(&self) {
        self.0.with_mut(|_| ());
    }
}

/// The weak read comes only in a late run, after earlier ones have acquired the same write.
fn publish_and_read_late(late_order: Ordering) {
    let (data, is_ready) = (Data::default(), AtomicBool::new(false));
    thread::scope(|scope| {
        scope.spawn(|| {
            data.write();
            is_ready.store(true, Release);
        });
        scope.spawn(|| {
            let order = [Acquire, Acquire, late_order][replait::choose(3)];
            if is_ready.load(order) {
                data.write();
            }
        });
    });
}

#[test]
fn what_an_earlier_run_acquired_is_forgotten() {
    let failure = Sim::new().try_prove(|| publish_and_read_late(Relaxed)).unwrap_err();
    assert_eq!(failure.kind(), FailureKind::Race);
    replait::prove(|| publish_and_read_late(Acquire));
}

/// From run to run, the same steps come with uses of other cells.
fn use_other_cells(runs: &RealAtomic, keeps_to_own: bool) {
    let (cells, lock) = (<[Data; 2]>::default(), Mutex::new(()));
    let first = runs.fetch_add(1, SeqCst) / 2 % 2;
    cells.iter().for_each(Data::write);
    thread::scope(|scope| {
        for own in [first, 1 - first] {
            let (cells, lock) = (&cells, &lock);
            scope.spawn(move || {
                cells[own].write();
                drop(lock.lock());
                if replait::choose(3) == 2 && !keeps_to_own {
                    cells[1 - own].write();
                }
                cells[own].write();
            });
        }
    });
}

#[test]
fn plain_uses_that_differ_between_runs_are_checked_afresh() {
    let runs = RealAtomic::new(0);
    assert_eq!(replait::prove(|| use_other_cells(&runs, true)).runs(), 18);
    assert!(Sim::new().try_prove(|| use_other_cells(&runs, false)).is_err());
}

#[test]
fn a_failure_while_catching_up_is_reported() {
    let runs = RealAtomic::new(0);
    let verdict = Sim::new().try_prove(|| {
        let count = AtomicUsize::new(0);
        count.store(1, Relaxed);
        assert!(runs.fetch_add(1, SeqCst) < 3, "too many runs");
        thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(|| count.fetch_add(1, Relaxed))));
    });
    assert!(verdict.unwrap_err().to_string().contains("too many runs"));
}
