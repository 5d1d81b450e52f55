//! Models that pass only under loom's assumptions, and fail under `REPLAIT_STRICT`.

use crate::{atomics, share};
use loom::cell::{Cell, UnsafeCell};
use loom::sync::atomic::Ordering::*;
use loom::sync::{Arc, Condvar, Mutex, Notify, RwLock};
use loom::thread;
use std::rc::Rc;
use std::time::Duration;

testing::assumptions! {
    loom::model;

    fn a_weak_exchange_never_fails_for_no_reason() {
        assert!(atomics::<1>()[0].compare_exchange_weak(0, 1, SeqCst, SeqCst).is_ok());
    }

    fn a_wait_ends_only_when_notified() {
        let state = Rc::new((Mutex::new(false), Condvar::new()));
        let guard = state.0.lock().unwrap();
        share(&state, |(ready, changed)| {
            *ready.lock().unwrap() = true;
            changed.notify_one();
        });
        assert!(*state.1.wait_timeout(guard, Duration::ZERO).unwrap().0);
    }

    fn the_longest_waiter_is_woken() {
        let state = Rc::new((Mutex::new(0), Condvar::new(), Condvar::new()));
        let waiters = [1, 2].map(|count| {
            let waiter = share(&state, |(waiting, arrived, go)| {
                let mut waiting = waiting.lock().unwrap();
                *waiting += 1;
                arrived.notify_one();
                drop(go.wait(waiting));
            });
            drop(state.1.wait_while(state.0.lock().unwrap(), |waiting| *waiting < count));
            waiter
        });
        for waiter in waiters {
            state.2.notify_one();
            waiter.join().unwrap();
        }
    }

    fn a_notification_orders_memory() {
        let state = Rc::new((Mutex::new(()), Condvar::new(), Cell::new(0)));
        let guard = state.0.lock().unwrap();
        share(&state, |(lock, changed, data)| {
            drop(lock.lock());
            data.set(1);
            changed.notify_one();
        });
        drop(state.1.wait(guard));
        state.2.set(2);
    }

    fn a_release_that_ends_a_closure_covers_its_access() {
        let state = Rc::new((UnsafeCell::new(()), atomics::<1>()));
        share(&state, |(cell, done)| cell.with(|_| done[0].store(1, Release)));
        if state.1[0].load(Acquire) == 1 {
            state.0.with_mut(|_| ());
        }
    }

    fn reading_a_count_acquires() {
        let data = Arc::new(Cell::new(0));
        let shared = data.clone();
        thread::spawn(move || shared.set(1));
        if Arc::strong_count(&data) == 1 {
            data.set(2);
        }
    }

    fn a_waiting_writer_lets_readers_in() {
        let lock = Rc::new(RwLock::new(()));
        share(&lock, |lock| drop(lock.write()));
        drop((lock.read(), lock.read()));
    }

    fn an_update_never_slips_between_two_stores_of_a_thread() {
        let x = atomics();
        share(&x, |[x, done]| {
            (1..3).for_each(|value| x.store(value, Relaxed));
            done.store(1, Relaxed);
        });
        if x[1].load(Relaxed) == 1 {
            assert_eq!(x[0].fetch_add(10, Relaxed), 2);
        }
    }

    fn a_spurious_return_from_a_notify_gives_way() {
        let state = Rc::new((Notify::new(), Mutex::new(false)));
        let child = share(&state, |(go, has_gone)| {
            go.wait();
            *has_gone.lock().unwrap() = true;
        });
        assert!(!*state.1.lock().unwrap());
        state.0.notify();
        child.join().unwrap();
    }

    fn a_yield_lets_the_next_write_happen_and_shows_it() {
        let x = atomics();
        share(&x, |[x]| (1..3).for_each(|value| _ = x.swap(value, Relaxed)));
        if x[0].load(Relaxed) == 1 {
            thread::yield_now();
            assert_eq!(x[0].load(Relaxed), 2);
        }
    }
}
