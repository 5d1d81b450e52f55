use crate::*;
use replait_futures::{Eventual, Inline};

fn read(outcome: &Outcome<Token, Error>) -> u32 {
    outcome.as_ref().unwrap().number()
}

#[test]
fn set_against_share_and_get() {
    proves([7], || read(remote(Ok(7)).share().get()));
    proves([()], || drop(remote(Ok(7)).share()));
}

#[test]
fn ready_means_that_the_outcome_is_there() {
    proves([None, Some(7)], || {
        let shared = remote(Ok(7)).share();
        shared.subscribe(Inline, read).detach();
        shared.peek().map(read)
    });
}

#[test]
fn set_against_two_subscribers() {
    proves([(7, 7)], || {
        let (promise, future) = pair();
        let shared = future.share();
        let (first, second) = thread::scope(|scope| {
            let first = scope.spawn(|| shared.subscribe(Inline, read));
            let second = scope.spawn(|| shared.subscribe(Inline, read));
            promise.set(Token::new(7));
            (first.join().unwrap(), second.join().unwrap())
        });
        (first.get().unwrap(), second.get().unwrap())
    });
}

#[test]
fn set_wakes_every_getter() {
    proves([()], || {
        let (promise, future) = pair();
        for shared in std::iter::repeat_n(future.share(), 2) {
            thread::spawn(move || assert_eq!(read(shared.get()), 7));
        }
        promise.set(Token::new(7));
    });
}

#[test]
fn the_last_reader_takes_the_value_after_the_others_have_read() {
    proves([None, Some(Ok(7))], || {
        let shared = Ok(Token::new(7)).into_eager().share();
        let reader = shared.clone();
        thread::spawn(move || read(reader.get()));
        shared.try_unwrap().ok().map(number)
    });
}

#[test]
fn a_sole_reader_can_always_take_the_value() {
    proves([Some(Ok(7))], || {
        let shared = remote(Ok(7)).share();
        shared.get();
        shared.try_unwrap().ok().map(number)
    });
    proves([Ok(7)], || number(take(remote(Ok(7)).share().into_eager())));
}
