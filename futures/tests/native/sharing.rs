use crate::{Error, Log, pair};
use replait_futures::*;
use std::time::Duration;

#[test]
fn ready_means_that_the_outcome_exists() {
    let (promise, future) = pair();
    let shared = future.share();
    let seen = shared.subscribe(Inline, Outcome::clone);
    assert!(!wait_for(&shared, Duration::ZERO));
    assert!(!shared.is_ready() && shared.peek().is_none());
    drop(promise);
    assert_eq!(shared.peek(), Some(&Err(Failure::Stopped)));
    assert_eq!(seen.get(), Ok(Err(Failure::Stopped)));
}

#[test]
fn subscribers_run_once_newest_first() {
    let (log, (promise, future)) = (Log::default(), pair());
    let shared = future.share();
    let subscribe = |name| {
        let write = log.writer(name);
        shared.subscribe(Inline, |_| write()).detach();
    };
    ["a", "b", "c"].into_iter().for_each(subscribe);
    promise.set(1);
    subscribe("late");
    assert_eq!(log.take(), ["c", "b", "a", "late"]);
}

#[test]
fn subscribers_outlive_the_last_handle() {
    let (promise, future) = pair();
    let seen = future.share().subscribe(Inline, Outcome::clone);
    promise.set(7);
    assert_eq!(seen.get(), Ok(Ok(7)));
}

#[test]
fn the_last_reader_moves_the_value_out() {
    let (promise, future) = contract::<String, Error>();
    let shared = future.share();
    let (last, first) = (shared.clone().into_eager(), shared.into_eager());
    let text = String::from("seven");
    let address = text.as_ptr();
    promise.set(text);
    assert_ne!(first.peek().unwrap().as_ref().unwrap().as_ptr(), address);
    assert_eq!(last.peek().unwrap().as_ref().unwrap().as_ptr(), address);
}

#[test]
fn an_event_that_is_dropped_stops_its_futures() {
    let future = Event::new().future();
    assert_eq!(future.get(), Err(Failure::Stopped));
}
