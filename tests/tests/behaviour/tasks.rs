//! Futures on simulated threads.

use crate::OnDrop;
use crate::ordering::Data;
use replait::sync::{Arc, Mutex};
use replait::task::{block_on, sleep, spawn, timeout, yield_now};
use replait::time::{Duration, Instant};
use replait::{FailureKind, Sim, thread};
use replait_tests::outcomes;
use std::future::{pending, poll_fn};
use std::task::{Poll, Waker};

const SHORT: Duration = Duration::from_millis(2);

fn every_way(body: fn()) {
    body();
    Sim::new().runs(300).check(body);
    replait::prove(body);
}

#[test]
fn a_task_yields_its_output_or_its_panic() {
    every_way(|| {
        let task = spawn(async { (yield_now().await, 7).1 });
        assert_eq!(block_on(task).unwrap(), 7);
        let error = block_on(spawn(async { std::panic::panic_any(7u8) })).unwrap_err();
        assert_eq!(error.into_panic().unwrap().downcast_ref(), Some(&7u8));
    });
}

#[test]
fn an_aborted_task_is_dropped_before_its_handle_is_ready() {
    every_way(|| {
        let dropped = Arc::new(Mutex::new(false));
        let theirs = dropped.clone();
        let witness = OnDrop(move || *theirs.lock().unwrap() = true);
        let task = spawn(async move { (witness, pending::<()>().await) });
        task.abort();
        assert!(
            block_on(task).is_err_and(|error| error.is_cancelled()) && *dropped.lock().unwrap()
        );
    });
}

#[test]
fn timers_wait_their_time() {
    every_way(|| {
        let start = Instant::now();
        block_on(sleep(SHORT));
        assert!(block_on(timeout(SHORT, pending::<()>())).is_err());
        assert!(start.elapsed() >= 2 * SHORT);
        assert_eq!(block_on(timeout(Duration::ZERO, async { 7 })), Ok(7));
    });
}

#[test]
fn only_a_stall_lets_a_timeout_beat_a_shorter_sleep() {
    let body = || block_on(timeout(2 * SHORT, spawn(sleep(SHORT)))).is_ok();
    assert_eq!(outcomes(|body| replait::check(body), body).1, [false, true].into());
    let punctual = Sim::new().runs(500).max_stall(Duration::ZERO);
    assert_eq!(outcomes(|body| punctual.check(body), body).1, [true].into());
}

/// A task waits for a flag, and may give up the lock between looking at it and leaving its waker.
fn wait_for_flag(relocks: bool) {
    let state = Arc::new(Mutex::new((false, None::<Waker>)));
    let theirs = state.clone();
    let task = spawn(poll_fn(move |context| {
        let mut state = theirs.lock().unwrap();
        if state.0 {
            return Poll::Ready(());
        }
        if relocks {
            drop(state);
            state = theirs.lock().unwrap();
        }
        state.1 = Some(context.waker().clone());
        Poll::Pending
    }));
    let (_, waker) = std::mem::replace(&mut *state.lock().unwrap(), (true, None));
    waker.into_iter().for_each(Waker::wake);
    block_on(task).unwrap();
}

#[test]
fn a_lost_wake_up_is_a_deadlock_that_names_the_task() {
    replait::prove(|| wait_for_flag(false));
    let failure = Sim::new().try_check(|| wait_for_flag(true)).unwrap_err();
    assert_eq!(failure.kind(), FailureKind::Deadlock);
    assert!(failure.to_string().contains("task#1 waits"), "{failure}");
}

#[test]
fn a_wake_orders_what_came_before_it_and_no_more() {
    let body = |wakes_first: bool| {
        let data = Arc::new(Data::default());
        let mut theirs = Some(data.clone());
        block_on(poll_fn(|context| {
            let Some(theirs) = theirs.take() else { return Poll::Ready(()) };
            let waker = context.waker().clone();
            thread::spawn(move || {
                wakes_first.then(|| waker.wake_by_ref());
                theirs.write();
                (!wakes_first).then(|| waker.wake_by_ref());
            });
            Poll::Pending
        }));
        data.write();
    };
    replait_tests::assert_passes(|| body(false));
    replait_tests::assert_fails(FailureKind::Race, || body(true));
}

#[test]
fn a_waker_may_be_called_under_a_real_lock() {
    replait::check(|| {
        let state = std::sync::Arc::new(std::sync::Mutex::new((false, None::<Waker>)));
        let theirs = state.clone();
        thread::spawn(move || {
            let mut state = theirs.lock().unwrap();
            state.0 = true;
            state.1.iter().for_each(Waker::wake_by_ref);
        });
        block_on(poll_fn(|context| {
            let mut state = state.try_lock().expect("no switch while it is held");
            state.1 = Some(context.waker().clone());
            if state.0 { Poll::Ready(()) } else { Poll::Pending }
        }));
    });
}

#[test]
fn an_unwrapped_panic_keeps_its_message() {
    let failure = Sim::new().try_check(|| block_on(spawn(async { panic!("passed on") })).unwrap());
    assert!(failure.unwrap_err().message().contains("passed on"));
}

#[test]
fn a_panic_that_nobody_awaits_fails_the_run() {
    let failure = Sim::new().try_check(|| drop(spawn(async { panic!("unseen") }))).unwrap_err();
    assert!(failure.message().contains("unseen"), "{failure}");
}
