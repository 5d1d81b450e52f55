//! Whatever fails a model in loom fails it here, with replait's report and loom's words.

use crate::{atomics, share};
use loom::cell::{Cell, UnsafeCell};
use loom::sync::atomic::Ordering::{self, *};
use loom::sync::{Arc, Mutex};
use loom::{model, thread};
use std::rc::Rc;

#[track_caller]
fn fails(words: &str, body: fn()) {
    let report = testing::report(|| model(body));
    assert!(report.contains(words) && report.contains("SEED=r1-"), "{report}");
}

fn publish(order: Ordering) {
    let (data, x) = (Rc::new(Cell::new(0)), atomics());
    let shared = data.clone();
    share(&x, move |[flag]| {
        shared.set(1);
        flag.store(1, order);
    });
    if x[0].load(Acquire) == 1 {
        assert_eq!(data.get(), 1);
    }
}

#[test]
fn a_race_on_a_cell() {
    model(|| publish(Release));
    fails("Causality violation", || publish(Relaxed));
}

#[test]
fn a_race_that_only_the_newer_of_two_equal_writes_shows() {
    fails("Causality violation", || {
        let (data, x) = (Rc::new(Cell::new(0)), atomics());
        let shared = data.clone();
        let reader = share(&x, move |[flag]| (flag.load(Acquire) == 1).then(|| shared.get()));
        data.set(1);
        x[0].store(1, Release);
        x[0].store(1, Relaxed);
        reader.join().unwrap();
    });
}

#[test]
fn a_racy_unsync_load() {
    fails("Causality violation", || {
        let x = atomics();
        share(&x, |[x]| x.store(1, SeqCst));
        // SAFETY: it is not, and the model is to say so.
        unsafe { x[0].unsync_load() };
    });
}

#[test]
fn a_write_while_a_pointer_is_lent() {
    fails("currently reading from cell", || {
        let cell = UnsafeCell::new(0);
        let _reading = cell.get();
        cell.with_mut(|_| ());
    });
}

/// Unlocks with a pointer still lent, as the destructor of a lock's guard does.
fn unlock_and_then_drop_the_pointer(steps_between: usize) {
    let (cell, x) = (Rc::new(UnsafeCell::new(0)), atomics());
    let (pointer, shared) = (cell.get_mut(), cell.clone());
    share(&x, move |[unlocked, _]| (unlocked.load(Acquire) == 1).then(|| shared.with(|_| ())));
    x[0].store(1, Release);
    (0..steps_between).for_each(|_| x[1].store(1, Relaxed));
    drop(pointer);
}

#[test]
fn a_pointer_that_outlasts_its_unlock_by_a_step() {
    model(|| unlock_and_then_drop_the_pointer(0));
    fails("Causality violation", || unlock_and_then_drop_the_pointer(1));
}

#[test]
fn a_deadlock() {
    fails("deadlock", || {
        let locks = Rc::new([Mutex::new(()), Mutex::new(())]);
        share(&locks, |[a, b]| drop((b.lock(), a.lock())));
        drop((locks[0].lock(), locks[1].lock()));
    });
}

#[test]
fn leaks() {
    fails("Arc leaked", || std::mem::forget(Arc::new(0)));
    fails("Allocation leaked", || std::mem::forget(loom::alloc::Track::new(0)));
    fails("Allocation leaked", || {
        // SAFETY: the layout is not empty.
        _ = unsafe { loom::alloc::alloc(loom::alloc::Layout::new::<u8>()) }
    });
}

#[test]
fn a_panic_whose_join_is_ignored() {
    fails("the child's words", || _ = thread::spawn(|| panic!("the child's words")).join());
}

#[test]
fn a_static_that_is_used_after_the_closure() {
    loom::lazy_static! { static ref LATE: u8 = 1; }
    fails("after the model's closure returned", || drop(thread::spawn(|| *LATE)));
}

#[test]
#[should_panic(expected = "Model exceeded maximum number of branches")]
fn too_many_branches() {
    let mut builder = loom::model::Builder::new();
    builder.max_branches = 5;
    builder.check(|| (0..20).for_each(|_| thread::yield_now()));
}

#[test]
#[should_panic(expected = "Causality violation")]
fn a_notification_that_wakes_nobody_orders_nothing() {
    use loom::sync::{Condvar, Mutex};
    loom::model(|| {
        let state = std::rc::Rc::new((Mutex::new(()), Condvar::new(), loom::cell::Cell::new(0)));
        let guard = state.0.lock().unwrap();
        crate::share(&state, |(lock, changed, data)| {
            drop(lock.lock());
            changed.notify_one();
            data.set(1);
            changed.notify_one();
        });
        drop(state.1.wait(guard));
        state.2.get();
    });
}

#[test]
#[should_panic(expected = "only inside a model")]
fn an_atomic_cannot_be_made_outside_a_model() {
    crate::atomics::<1>();
}

#[test]
#[should_panic(expected = "the destructor's words")]
fn a_panic_in_the_destructor_of_a_static_fails_the_model() {
    struct Loud;
    impl Drop for Loud {
        fn drop(&mut self) {
            panic!("the destructor's words");
        }
    }
    loom::lazy_static! { static ref LOUD: Loud = Loud; }
    model(|| _ = &*LOUD);
}

#[test]
fn a_closure_that_outlasts_its_release_by_a_step() {
    fails("Causality violation", || {
        let state = Rc::new((UnsafeCell::new(()), atomics::<2>()));
        share(&state, |(cell, x)| cell.with(|_| x.iter().for_each(|x| x.store(1, Release))));
        if state.1[0].load(Acquire) == 1 {
            state.0.with_mut(|_| ());
        }
    });
}
