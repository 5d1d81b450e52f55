use crate::*;
use replait_futures::{Inline, ready, try_run};

#[test]
fn set_against_attach_runs_the_step_once_on_either_thread() {
    proves([(7, false), (7, true)], || {
        let (main, capture) = (thread::current().id(), Token::new(1));
        let step =
            move |six: Token| (six.number() + capture.number(), thread::current().id() == main);
        take(remote(Ok(6)).then(step)).unwrap()
    });
}

#[test]
fn set_against_a_growing_chain() {
    proves([Ok(7)], || {
        let add = |token: Token| Token::new(token.number() + 1);
        number(take(remote(Ok(4)).then(add).then(add).then(add)))
    });
}

#[test]
fn set_against_drop() {
    proves([()], || drop(remote(Ok(7))));
    proves([()], || drop(remote(Ok(7)).then(|token| token.clone())));
}

#[test]
fn set_against_peek() {
    proves([None, Some(7)], || {
        remote(Ok(7)).peek().map(|outcome| outcome.as_ref().unwrap().number())
    });
}

#[test]
fn set_against_get() {
    proves([Ok(7)], || number(remote(Ok(7)).get()));
}

#[test]
fn a_dropped_promise_against_attach() {
    proves([Err("stopped")], || {
        let ((promise, future), capture) = (pair(), Token::new(1));
        thread::spawn(|| drop(promise));
        number(take(future.then(|_| capture)))
    });
}

#[test]
fn unwrapping_against_both_producers_and_the_consumer() {
    proves([Ok(7)], || {
        let inner = remote(Ok(7));
        number(take(remote(Ok(1)).and_then(|_| inner).then(|token| token)))
    });
    proves([()], || drop(try_run(Inline, || remote(Ok(7)))));
}

#[test]
fn connect_against_set_and_attach() {
    proves([Ok(7)], || {
        let ((relay, output), input) = (pair(), remote(Ok(7)));
        thread::spawn(|| relay.connect(input));
        number(take(output.and_then(|token| ready(token).fallible())))
    });
}
