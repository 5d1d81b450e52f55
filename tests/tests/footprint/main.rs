//! Memory does not grow with the runs, the executions or the stores.
//!
//! This is a binary of its own because it counts the whole process's allocations.

use replait::sync::atomic::{AtomicUsize, Ordering::*};
use replait::sync::mpsc::channel;
use replait::sync::{Arc, Mutex};
use replait::{Sim, thread};
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::{PoisonError, atomic};

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;
static LIVE: atomic::AtomicUsize = atomic::AtomicUsize::new(0);
static PEAK: atomic::AtomicUsize = atomic::AtomicUsize::new(0);

// SAFETY: the system allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(LIVE.fetch_add(layout.size(), SeqCst) + layout.size(), SeqCst);
        // SAFETY: the caller's promise is passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        LIVE.fetch_sub(layout.size(), SeqCst);
        // SAFETY: the caller's promise is passed on.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Asserts that `work` needs hardly more heap at size `large` than at size `small`.
#[track_caller]
fn assert_flat(small: u64, large: u64, work: impl Fn(u64)) {
    /// Room for tables that grow with the longest run yet, and for the test harness.
    const SLACK: usize = 96 << 10;
    static ALONE: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _alone = ALONE.lock().unwrap_or_else(PoisonError::into_inner);
    let before = LIVE.load(SeqCst);
    let [low, high] = [small, large].map(|size| {
        PEAK.store(before, SeqCst);
        work(size);
        PEAK.load(SeqCst) - before
    });
    println!("peak heap: {low} bytes at size {small}, {high} at size {large}");
    assert!(high <= low + SLACK);
}

/// Nearly every run of this behaves differently, and each makes new objects.
fn sample(runs: u64) {
    let summary = Sim::new().runs(runs).check(|| {
        let shared = Arc::new((AtomicUsize::new(0), Mutex::new(0)));
        let (sender, receiver) = channel();
        for id in 0..3 {
            let (shared, sender) = (shared.clone(), sender.clone());
            thread::spawn(move || {
                for _ in 0..3 {
                    shared.0.store(shared.0.load(Relaxed) + id, Relaxed);
                    *shared.1.lock().unwrap() += 1;
                }
                sender.send(id).unwrap();
            });
        }
        assert_eq!(receiver.iter().take(3).sum::<usize>(), 3);
    });
    assert_eq!(summary.runs(), runs);
}

#[test]
fn flat_over_many_runs() {
    assert_flat(5_000, 50_000, sample);
}

#[test]
#[ignore = "soak"]
fn flat_over_a_million_runs() {
    assert_flat(5_000, 1_000_000, sample);
}

/// Explores the `threads` factorial orders of as many increments.
fn explore(threads: u64) {
    let summary = replait::prove(|| {
        let counter = AtomicUsize::new(0);
        thread::scope(|scope| {
            (0..threads).for_each(|_| _ = scope.spawn(|| counter.fetch_add(1, Relaxed)));
        });
    });
    assert!(summary.runs() >= (1..=threads).product());
}

#[test]
fn flat_over_many_executions() {
    assert_flat(5, 8, explore);
}

#[test]
#[ignore = "soak"]
fn flat_over_millions_of_executions() {
    assert_flat(5, 10, explore);
}

/// One thread stores, while one waits to join it and one waits to read: neither has seen a store.
fn store(stores: u64) {
    Sim::new().runs(2).max_steps(2 * stores).check(|| {
        let atomic = &AtomicUsize::new(0);
        let (sender, receiver) = channel();
        thread::scope(|scope| {
            scope.spawn(move || {
                receiver.recv().unwrap();
                assert_eq!(atomic.load(Relaxed) as u64, stores);
            });
            scope.spawn(move || {
                (1..=stores).for_each(|value| atomic.store(value as usize, Release));
                sender.send(()).unwrap();
            });
        });
    });
}

#[test]
fn flat_over_many_stores() {
    assert_flat(20_000, 500_000, store);
}

#[test]
#[ignore = "soak"]
fn flat_over_ten_million_stores() {
    assert_flat(20_000, 10_000_000, store);
}
