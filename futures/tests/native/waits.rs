use crate::{pair, pairs};
use replait_futures::*;
use std::thread;
use std::time::Duration;

#[test]
fn a_wait_that_timed_out_leaves_every_future_usable() {
    let (mut promises, mut futures) = pairs(3);
    promises.pop().unwrap().set(3);
    assert!(!wait_for(&mut futures, Duration::from_millis(1)));
    let all = when_all(futures.into_iter().map(|it| it.then(|n| n + 1)));
    promises.into_iter().for_each(|promise| promise.set(1));
    assert_eq!(all.get(), Ok(vec![2, 2, 4]));
}

#[test]
fn extreme_waits_work() {
    let (promise, mut future) = pair();
    let shared = ready("one").share();
    assert!(wait_for(&mut pairs(0).1, Duration::ZERO));
    assert!(!wait_for((&mut future, &shared), Duration::ZERO));
    let producer = thread::spawn(|| promise.set(7));
    assert!(wait_for((&mut future, &shared), Duration::MAX));
    assert!(wait_for(&mut future, Duration::ZERO));
    producer.join().unwrap();
}

#[test]
fn an_unused_group_is_complete() {
    assert!(WaitGroup::new().wait_for(Duration::ZERO));
}

#[test]
fn a_group_that_touches_zero_while_it_is_filled_is_not_complete() {
    let (mut group, (promise, future)) = (WaitGroup::new(), pair());
    group.consume(ready(1));
    let future = group.attach(future);
    assert!(!group.wait_for(Duration::ZERO));
    let ticket = group.add();
    promise.set(7);
    assert!(future.is_ready() && !group.wait_for(Duration::ZERO));
    drop(ticket.clone());
    assert!(!group.event().is_set());
    ticket.done();
    assert!(group.wait_for(Duration::ZERO));
}

#[test]
fn a_group_can_be_used_again() {
    let mut group = WaitGroup::new();
    for _ in 0..3 {
        let ticket = group.add();
        let finished = group.event().future();
        assert!(!finished.is_ready());
        ticket.done();
        assert_eq!(finished.get(), Ok(()));
    }
}
