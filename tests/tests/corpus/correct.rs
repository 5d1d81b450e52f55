//! Correct programs pass, however large.

use crate::corpus::{load, proofs};
use replait::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use replait::sync::{Arc, Barrier, Mutex};
use replait::{Sim, thread};
use replait_tests::for_each;

#[test]
fn load_programs_pass() {
    for_each(load::ALL, |_, run| assert_eq!(Sim::new().runs(10).check(run).runs(), 10));
}

#[test]
fn proof_programs_pass() {
    for_each(&[proofs::SMALL, proofs::LARGE].concat(), |_, run| {
        _ = Sim::new().runs(500).check(run)
    });
}

#[test]
#[ignore = "soak"]
fn correct_programs_pass_a_long_search() {
    for_each(load::ALL, |_, run| _ = Sim::new().runs(500).check(run));
    for_each(proofs::LARGE, |_, run| _ = Sim::new().runs(100_000).check(run));
}

#[test]
fn ten_thousand_threads_live_at_once() {
    const THREADS: usize = 10_000;
    Sim::new().runs(1).check(|| {
        let shared = Arc::new((Barrier::new(THREADS), AtomicUsize::new(0), Mutex::new(0)));
        let spawn = |id| {
            let shared = shared.clone();
            thread::spawn(move || {
                let (all_alive, count, sum) = &*shared;
                count.fetch_add(1, Relaxed);
                all_alive.wait();
                assert_eq!(count.load(Relaxed), THREADS);
                *sum.lock().unwrap() += id;
            })
        };
        let threads: Vec<_> = (0..THREADS).map(spawn).collect();
        threads.into_iter().for_each(|thread| thread.join().unwrap());
        assert_eq!(*shared.2.lock().unwrap(), (0..THREADS).sum());
    });
}
