use loom::future::{AtomicWaker, block_on};
use loom::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::future::poll_fn;
use std::rc::Rc;
use std::task::Poll;

/// Waits for a flag, and returns the number of polls.
fn wait_for_flag(registers_first: bool) -> usize {
    let (state, mut polls) = (Rc::new((AtomicBool::new(false), AtomicWaker::new())), 0);
    crate::share(&state, |(flag, waker)| {
        flag.store(true, Relaxed);
        waker.wake();
    });
    block_on(poll_fn(|context| {
        polls += 1;
        let before = state.0.load(Relaxed);
        state.1.register_by_ref(context.waker());
        let is_set = if registers_first { state.0.load(Relaxed) } else { before };
        if is_set { Poll::Ready(polls) } else { Poll::Pending }
    }))
}

#[test]
fn a_future_is_woken() {
    assert!(testing::outcomes(loom::model, || wait_for_flag(true)).starts_with(&[1, 2]));
}

#[test]
#[should_panic(expected = "deadlock")]
fn a_lost_wake_up_is_found() {
    loom::model(|| _ = wait_for_flag(false));
}

#[test]
fn at_most_one_poll_is_spurious() {
    let polls = testing::outcomes(loom::model, || {
        let (woken, mut polls) = (Rc::new(std::cell::Cell::new(false)), 0);
        block_on(poll_fn(|context| {
            polls += 1;
            if polls == 1 {
                let (woken, waker) = (woken.clone(), context.waker().clone());
                loom::thread::spawn(move || {
                    loom::thread::yield_now();
                    woken.set(true);
                    waker.wake();
                });
            }
            if woken.get() { Poll::Ready(polls) } else { Poll::Pending }
        }))
    });
    assert_eq!(polls, [2, 3]);
}
