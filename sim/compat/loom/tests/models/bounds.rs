//! What loom reaches with so many preemptions is reached, and stale reads do not multiply the runs.

use crate::{atomics, bounded, share};
use loom::sync::Mutex;
use loom::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::*, fence};
use loom::thread::yield_now;
use std::ptr::null_mut;
use std::rc::Rc;
use testing::outcomes;

#[test]
fn a_load_is_stale_without_a_preemption() {
    let seen = outcomes(bounded(0), || {
        let x = atomics::<2>();
        let reader = share(&x, |[data, flag]| (flag.load(Relaxed), data.load(Relaxed)));
        x.iter().for_each(|it| it.store(1, Relaxed));
        reader.join().unwrap()
    });
    assert_eq!(seen, [(0, 0), (0, 1), (1, 0), (1, 1)]);
}

#[test]
fn a_failing_exchange_takes_a_preemption_to_come_before_an_update() {
    let body = || {
        let x = atomics();
        let child = share(&x, |[x]| x.compare_exchange(9, 9, Relaxed, Relaxed));
        (0..2).for_each(|_| _ = x[0].fetch_add(1, Relaxed));
        child.join().unwrap()
    };
    assert_eq!(outcomes(bounded(0), body), [Err(2)]);
    assert_eq!(outcomes(bounded(1), body), [Err(0), Err(1), Err(2)]);
}

#[test]
fn a_seq_cst_load_takes_a_preemption_to_come_between_two_stores() {
    let body = || {
        let x = atomics();
        let child = share(&x, |[x]| x.load(SeqCst));
        (1..3).for_each(|value| x[0].store(value, SeqCst));
        child.join().unwrap()
    };
    assert_eq!(outcomes(bounded(0), body), [0, 2]);
    assert_eq!(outcomes(bounded(1), body), [0, 1, 2]);
}

#[test]
fn a_loop_that_gives_up_spinning_is_followed_that_far() {
    let body = || {
        let x = atomics();
        let spinner = share(&x, |[flag, _]| {
            (0..3).take_while(|_| flag.load(Acquire) == 0).inspect(|_| yield_now()).count()
        });
        (0..3).for_each(|value| x[1].store(value, Relaxed));
        x[0].store(1, Release);
        spinner.join().unwrap()
    };
    assert_eq!(outcomes(bounded(0), body), [0, 1]);
    assert_eq!(outcomes(bounded(2), body), [0, 1, 2]);
    assert_eq!(outcomes(bounded(3), body), [0, 1, 2, 3]);
    assert_eq!(outcomes(loom::model, body), [0, 1, 2, 3]);
}

#[test]
fn fences_come_in_either_order() {
    let seen = outcomes(bounded(1), || {
        let buffer = |own: &AtomicUsize, other: &AtomicUsize| {
            own.store(1, Relaxed);
            fence(SeqCst);
            other.load(Relaxed)
        };
        let x = atomics();
        let child = share(&x, move |[a, b]| buffer(b, a));
        (buffer(&x[0], &x[1]), child.join().unwrap())
    });
    assert_eq!(seen, [(0, 1), (1, 0), (1, 1)]);
}

#[test]
fn a_retry_loop_does_not_branch_on_every_write_that_it_missed() {
    static RUNS: std::sync::atomic::AtomicUsize = std::sync::atomic::AtomicUsize::new(0);
    let seen = outcomes(bounded(1), || {
        RUNS.fetch_add(1, SeqCst);
        let count = |[x]: &[AtomicUsize; 1]| {
            (0..12).for_each(|_| _ = x.update(Relaxed, Relaxed, |old| old + 1));
        };
        let x = atomics();
        let child = share(&x, count);
        count(&x);
        child.join().unwrap();
        x[0].load(Relaxed)
    });
    assert_eq!(seen, [24]);
    assert!(RUNS.load(SeqCst) < 1 << 12, "{RUNS:?} runs");
}

#[test]
fn exchanges_race_although_their_pointers_differ_from_run_to_run() {
    let seen = outcomes(bounded(1), || {
        let first: *mut u8 = Box::leak(Box::new(0));
        let take = move |slot: &AtomicPtr<u8>| {
            slot.compare_exchange(first, null_mut(), Relaxed, Relaxed).is_ok()
        };
        let state = Rc::new((AtomicPtr::new(first), AtomicUsize::new(0)));
        let child = share(&state, move |(slot, done)| done.load(Relaxed) == 0 && take(slot));
        let has_taken = take(&state.0);
        state.1.store(1, Relaxed);
        (has_taken, child.join().unwrap())
    });
    assert_eq!(seen, [(false, true), (true, false)]);
}

#[test]
fn loops_that_yield_to_each_other_do_not_starve_the_thread_that_they_wait_for() {
    static RUNS: std::sync::atomic::AtomicUsize = std::sync::atomic::AtomicUsize::new(0);
    let body = || {
        assert!(RUNS.fetch_add(1, SeqCst) < 1 << 12, "the search does not end");
        let x = atomics::<2>();
        let spinners = [0, 1].map(|own| {
            share(&x, move |x| {
                while x[own].load(Acquire) == 0 {
                    yield_now();
                }
                x[1 - own].load(Acquire)
            })
        });
        x.iter().for_each(|flag| flag.store(1, Release));
        spinners.map(|spinner| spinner.join().unwrap())
    };
    assert_eq!(outcomes(bounded(1), body), [[0, 1], [1, 1]]);
    assert_eq!(outcomes(loom::model, body), [[0, 1], [1, 1]]);
}

#[test]
fn a_yield_hides_the_first_value_from_the_thread_that_made_the_atomic() {
    fn read_after_yield([x]: &[AtomicUsize; 1]) -> usize {
        yield_now();
        x.load(Relaxed)
    }
    let by_maker = outcomes(bounded(0), || {
        let x = atomics();
        share(&x, |[x]| x.store(1, Relaxed));
        read_after_yield(&x)
    });
    assert_eq!(by_maker, [1]);
    let by_another = outcomes(bounded(0), || {
        let x = atomics();
        let reader = share(&x, read_after_yield);
        x[0].store(1, Relaxed);
        reader.join().unwrap()
    });
    assert_eq!(by_another, [0, 1]);
}

#[test]
fn a_writer_comes_before_between_and_after_readers() {
    let seen = testing::outcomes(bounded(2), || {
        let lock = std::rc::Rc::new(loom::sync::RwLock::new(0));
        let readers = [(); 2].map(|()| share(&lock, |lock| *lock.read().unwrap()));
        *lock.write().unwrap() = 1;
        readers.map(|reader| reader.join().unwrap())
    });
    assert_eq!(seen, [[0, 0], [0, 1], [1, 0], [1, 1]]);
}

#[test]
fn a_preemption_under_a_lock_stops_the_other_thread_for_free() {
    let body = || {
        let state = Rc::new((Mutex::new(()), AtomicUsize::new(0), AtomicUsize::new(0)));
        let tickets = |(lock, tickets, aside): &(Mutex<()>, AtomicUsize, AtomicUsize)| {
            let first = tickets.fetch_add(1, SeqCst);
            let guard = lock.lock().unwrap();
            aside.load(Relaxed);
            drop(guard);
            (first, tickets.fetch_add(1, SeqCst))
        };
        let child = share(&state, tickets);
        (tickets(&state), child.join().unwrap())
    };
    assert!(!outcomes(bounded(0), body).contains(&((0, 2), (1, 3))));
    assert!(outcomes(bounded(1), body).contains(&((0, 2), (1, 3))));
}
