//! The search takes at most one and a half runs for each distinct execution.

use replait::sync::atomic::{AtomicUsize, Ordering::*};
use replait::sync::{Arc, Mutex};
use replait::thread;

/// Proves `threads` threads that each run `body` with their number, counted from 1.
#[track_caller]
fn assert_executions<S>(executions: u64, threads: usize, body: fn(&Arc<S>, usize))
where
    S: Default + Send + Sync + 'static,
{
    let summary = replait::prove(|| {
        let shared = Arc::<S>::default();
        let spawn = |id| {
            let shared = shared.clone();
            thread::spawn(move || body(&shared, id))
        };
        let threads: Vec<_> = (1..=threads).map(spawn).collect();
        threads.into_iter().for_each(|thread| thread.join().unwrap());
    });
    println!("{} runs for {executions} executions", summary.runs());
    assert!((executions..=executions * 3 / 2).contains(&summary.runs()));
}

// These four counts are GenMC's.

#[test]
fn one_writer_and_thirteen_readers() {
    assert_executions::<AtomicUsize>(8_192, 14, |x, id| match id {
        1 => x.store(1, Release),
        _ => _ = x.load(Acquire),
    });
}

#[test]
fn seven_increments() {
    assert_executions::<AtomicUsize>(5_040, 7, |x, _| _ = x.fetch_add(1, Relaxed));
}

#[test]
fn four_threads_increment_two_counters() {
    assert_executions::<[AtomicUsize; 2]>(576, 4, |counters, _| {
        counters.iter().for_each(|counter| _ = counter.fetch_add(1, Relaxed));
    });
}

#[test]
fn a_chain_of_nine_exchanges() {
    assert_executions::<AtomicUsize>(8_597, 9, |x, id| {
        _ = x.compare_exchange(id - 1, id, Relaxed, Relaxed);
    });
}

#[test]
fn three_threads_increment_three_times() {
    assert_executions::<AtomicUsize>(1_680, 3, |x, _| {
        (0..3).for_each(|_| _ = x.fetch_add(1, SeqCst))
    });
}

#[test]
fn critical_sections_count_once_for_each_order() {
    assert_executions::<Mutex<u8>>(90, 3, |sum, _| (0..2).for_each(|_| *sum.lock().unwrap() += 1));
}

#[test]
fn threads_that_share_nothing_have_one_execution() {
    assert_executions::<[AtomicUsize; 8]>(1, 8, |own, id| own[id - 1].store(1, SeqCst));
}

#[test]
fn clones_and_drops_do_not_multiply_the_search() {
    assert_executions::<AtomicUsize>(6, 3, |x, _| {
        x.clone().clone().fetch_add(1, Relaxed);
        drop(x.clone());
    });
}

#[test]
fn a_load_tries_one_of_several_equal_writes() {
    assert_executions::<AtomicUsize>(2, 2, |x, id| match id {
        1 => (0..10).for_each(|_| x.store(1, Relaxed)),
        _ => _ = x.load(Relaxed),
    });
}

#[test]
fn equal_stores_are_ordered_only_if_a_later_step_could_tell() {
    assert_executions::<AtomicUsize>(1, 2, |x, _| x.store(1, Release));
    assert_executions::<AtomicUsize>(2, 2, |x, id| x.store(id, Release));
    assert_executions::<AtomicUsize>(2, 2, |x, _| x.store(1, SeqCst));
    assert_executions::<AtomicUsize>(2, 2, |x, _| {
        x.store(1, Release);
        replait::sync::atomic::fence(SeqCst);
    });
}
