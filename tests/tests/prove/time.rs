//! A step that waits while time passes could still have come first.

use replait::sync::{Mutex, OnceLock, mpsc};
use replait::time::Duration;
use replait::{Fault, Sim, thread};
use replait_tests::outcomes;

/// Asserts that either of two threads can win `contest`, with no stall to help.
#[track_caller]
fn assert_either_wins<S: Sync>(new: fn() -> S, contest: fn(&S, u8) -> u8) {
    let sim = Sim::new().fault(Fault::Stall, false);
    let body = || {
        let shared = new();
        thread::scope(|scope| {
            scope.spawn(|| contest(&shared, 2));
            contest(&shared, 1)
        })
    };
    assert_eq!(outcomes(|body| sim.prove(body), body).1, [1, 2].into());
}

fn nap() {
    thread::sleep(Duration::from_millis(1));
}

#[test]
fn a_lock_is_held_through_a_sleep() {
    assert_either_wins(Mutex::<Option<u8>>::default, |first, id| {
        let mut first = first.lock().unwrap();
        nap();
        *first.get_or_insert(id)
    });
}

#[test]
fn an_initialiser_sleeps() {
    assert_either_wins(OnceLock::new, |first, id| {
        *first.get_or_init(|| {
            nap();
            id
        })
    });
}

#[test]
fn a_channel_stays_full_through_a_sleep() {
    let channel = || {
        let (sender, receiver) = mpsc::sync_channel(1);
        (sender, Mutex::new(receiver))
    };
    assert_either_wins(channel, |(sender, receiver), id| {
        if id == 2 {
            sender.send(id).unwrap();
            return id;
        }
        let has_room = sender.try_send(id).is_ok();
        nap();
        let first = receiver.lock().unwrap().recv().unwrap();
        assert_eq!(has_room, first == id);
        first
    });
}
