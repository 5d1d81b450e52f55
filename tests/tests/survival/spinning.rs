//! Loops that wait, loops that can never end, and loops that work.

use crate::fails;
use replait::FailureKind::Livelock;
use replait::sync::Mutex;
use replait::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use replait::time::{Duration, Instant};
use replait::{Sim, hint, task, thread};

#[test]
fn a_loop_ends_with_or_without_a_hint() {
    for pause in [hint::spin_loop, thread::yield_now, || {}] {
        Sim::new().runs(200).check(|| {
            let (flag, locked) = (AtomicBool::new(false), Mutex::new(false));
            thread::scope(|scope| {
                scope.spawn(|| (flag.store(true, Relaxed), *locked.lock().unwrap() = true));
                while !flag.load(Relaxed) || !*locked.lock().unwrap() {
                    pause();
                }
            });
        });
    }
}

#[test]
fn time_passes_for_a_loop_that_waits_for_it() {
    Sim::new().runs(20).max_stall(Duration::ZERO).check(|| {
        let (flag, start) = (AtomicBool::new(false), Instant::now());
        thread::scope(|scope| {
            scope.spawn(|| (thread::sleep(Duration::from_secs(1)), flag.store(true, Relaxed)));
            while !flag.load(Relaxed) {}
        });
        while start.elapsed() < Duration::from_millis(1010) {}
    });
}

#[test]
fn polling_a_lock_for_ever_is_a_livelock() {
    fails(Livelock, || {
        let ready = Mutex::new(false);
        while !*ready.lock().unwrap() {
            thread::yield_now();
        }
    });
}

#[test]
#[ignore = "soak"]
fn a_loop_that_only_seems_to_change_something_is_a_livelock() {
    fails(Livelock, || {
        let queue = Mutex::new(Vec::<u8>::new());
        while queue.lock().unwrap().pop().is_none() {
            thread::yield_now();
        }
    });
    fails(Livelock, || {
        let wants_in = AtomicBool::new(false);
        loop {
            wants_in.store(true, Relaxed);
            wants_in.store(false, Relaxed);
            hint::spin_loop();
        }
    });
}

#[test]
#[ignore = "soak"]
fn a_very_long_loop_that_counts_is_not_a_livelock() {
    Sim::new().runs(1).check(|| {
        let count = AtomicU32::new(0);
        while count.fetch_add(1, Relaxed) < 10_000_000 {
            thread::yield_now();
        }
    });
}

#[test]
fn a_task_that_yields_for_ever_is_a_livelock() {
    fails(Livelock, || {
        task::block_on(async {
            loop {
                task::yield_now().await;
            }
        })
    });
}

#[test]
fn a_long_loop_that_changes_locked_data_is_not_a_livelock() {
    Sim::new().runs(1).check(|| {
        let count = Mutex::new(0);
        for _ in 0..500_000 {
            *count.lock().unwrap() += 1;
            thread::yield_now();
        }
    });
}

#[test]
fn endless_work_meets_the_step_limit() {
    let flag = AtomicBool::new(false);
    let outcome = Sim::new().max_steps(10_000).try_check(|| {
        loop {
            flag.fetch_not(Relaxed);
        }
    });
    assert!(outcome.unwrap_err().to_string().contains("max_steps"));
}
