//! A thread that blocks is switched out for free, and a bounded search knows how to use that.

use replait::sync::atomic::{AtomicU32, Ordering::Relaxed};
use replait::sync::{Mutex, mpsc};
use replait::{Sim, thread};
use replait_tests::outcomes;

/// Each thread takes a ticket before and after its part. Says whether the tickets can alternate.
fn can_alternate<S: Sync>(bound: u32, new: fn() -> S, main: fn(&S), child: fn(&S)) -> bool {
    let body = || {
        let (shared, tickets) = (new(), AtomicU32::new(0));
        let between_tickets = |part: fn(&S)| {
            let first = tickets.fetch_add(1, Relaxed);
            part(&shared);
            [first, tickets.fetch_add(1, Relaxed)]
        };
        thread::scope(|scope| {
            scope.spawn(|| between_tickets(child));
            between_tickets(main)
        })
    };
    outcomes(|body| Sim::new().preemption_bound(bound).prove(body), body).1.contains(&[0, 2])
}

#[test]
fn steps_that_never_block_need_two_preemptions_to_alternate() {
    assert!(!can_alternate(1, || (), |()| (), |()| ()));
    assert!(can_alternate(2, || (), |()| (), |()| ()));
}

#[test]
fn a_preemption_under_a_lock_stops_the_other_thread_too() {
    let visit = |mutex: &Mutex<()>| drop(mutex.lock());
    assert!(can_alternate(1, Mutex::default, visit, visit));
}

#[test]
fn a_preemption_before_a_send_stops_the_receiver_too() {
    let channel = || {
        let (sender, receiver) = mpsc::channel();
        (sender, Mutex::new(receiver))
    };
    let send = |(sender, _): &(mpsc::Sender<()>, _)| sender.send(()).unwrap();
    assert!(can_alternate(1, channel, send, |it| it.1.lock().unwrap().recv().unwrap()));
}

#[test]
fn a_yield_under_a_lock_stops_the_other_thread_too() {
    let dawdle = |mutex: &Mutex<()>| {
        let _held = mutex.lock();
        thread::yield_now();
    };
    assert!(can_alternate(0, Mutex::default, dawdle, |mutex| drop(mutex.lock())));
}
