use crate::*;
use replait::sync::Arc;
use replait::sync::atomic::{AtomicBool, Ordering};
use replait::task::block_on;
use replait_futures::{Executor, Inline, Job, Manual, spawn, try_spawn};
use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

/// Polls once, and returns a future of the same outcome.
pub fn polled(mut future: Future<Token, Error>) -> Future<Token, Error> {
    match std::future::Future::poll(Pin::new(&mut future), &mut Context::from_waker(Waker::noop()))
    {
        Poll::Ready(outcome) => Future::completed(outcome),
        Poll::Pending => future,
    }
}

#[test]
fn set_against_await() {
    proves([Ok(7)], || number(block_on(remote(Ok(7)))));
}

#[test]
fn set_against_whatever_follows_a_poll() {
    proves([()], || drop(polled(remote(Ok(7)))));
    proves([Ok(7)], || number(block_on(polled(remote(Ok(7))))));
    proves([Ok(7)], || number(take(polled(remote(Ok(7))))));
}

#[test]
fn a_step_after_a_poll_does_not_share_the_wakers_slot() {
    proves([Ok(7)], || {
        let ((promise, input), (relay, inner)) = (pair(), pair());
        let input = polled(input.then(|token| token));
        thread::spawn(|| promise.set(Token::new(1)));
        let output = polled(input.and_then(|_| inner));
        relay.set(Token::new(7));
        number(take(output))
    });
}

#[test]
fn a_spawned_future_against_its_wakers() {
    proves([Ok(3)], || {
        let (one, two) = (remote(Ok(1)), remote(Ok(2)));
        let sum =
            try_spawn(Inline, async { Ok(Token::new(one.await?.number() + two.await?.number())) });
        number(take(sum))
    });
}

#[test]
fn a_line_of_spawned_futures_too_long_to_nest() {
    proves([Ok(7)], || {
        let (promise, first) = pair();
        let last = (0..20).fold(first, |line, _| try_spawn(Inline, line));
        thread::spawn(|| promise.set(Token::new(7)));
        number(take(last))
    });
}

#[test]
fn a_poll_sees_what_came_before_the_wake() {
    proves([Ok(())], || {
        let flag = Arc::new(AtomicBool::new(false));
        let mut setter = Some(flag.clone());
        take(spawn(
            Inline,
            poll_fn(move |context| {
                if let Some(flag) = setter.take() {
                    let waker = context.waker().clone();
                    thread::spawn(move || (flag.store(true, Ordering::Relaxed), waker.wake()));
                }
                if flag.load(Ordering::Relaxed) { Poll::Ready(()) } else { Poll::Pending }
            }),
        ))
        .map_err(drop)
    });
}

#[test]
fn the_last_waker_drops_an_abandoned_future() {
    proves([Err("stopped")], || {
        let token = Token::new(1);
        let abandoned = poll_fn(move |context| {
            let waker = context.waker().clone();
            thread::spawn(|| drop(waker));
            token.number();
            Poll::Pending
        });
        number(take(try_spawn(Inline, abandoned)))
    });
}

#[test]
fn a_wake_against_the_executors_end() {
    proves([Ok(7), Err("stopped")], || {
        let manual = Manual::new();
        let spawned = try_spawn(manual.handle(), remote(Ok(7)));
        manual.drain();
        drop(manual);
        number(take(spawned))
    });
}

#[test]
fn a_refused_wake_drops_what_the_last_poll_left() {
    /// Runs one job and refuses the rest. Its flag is std's, which orders nothing in the run.
    #[derive(Clone, Default)]
    struct Once(std::sync::Arc<std::sync::atomic::AtomicBool>);

    impl Executor for Once {
        fn submit(&self, job: Job) {
            if self.0.swap(true, Ordering::SeqCst) { drop(job) } else { job.run() }
        }
    }

    proves([Err("stopped")], || {
        let mut state = Vec::new();
        let future = poll_fn(move |context| {
            let waker = context.waker().clone();
            thread::spawn(|| waker.wake());
            state.push(Token::new(1));
            Poll::Pending
        });
        number(take(try_spawn(Once::default(), future)))
    });
}
