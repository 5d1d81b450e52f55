//! An `Arc` that outlives its run is a leak.

use replait::sync::mpsc::channel;
use replait::sync::{Arc, LazyLock, Mutex, OnceLock, Weak};
use replait::{FailureKind, Sim, thread, thread_local};
use replait_tests::{assert_fails, assert_passes};
use std::mem::forget;

#[test]
fn a_leak_is_reported_where_the_arc_was_made() {
    let (line, leak) = (line!(), || forget(Arc::new(0)));
    for report in assert_fails(FailureKind::Leak, leak) {
        assert!(report.contains(&format!("leaks.rs:{line}")), "{report}");
    }
}

#[test]
fn leak_checking_can_be_turned_off() {
    Sim::new().leak_check(false).runs(10).check(|| forget(Arc::new(0)));
}

#[test]
fn a_leak_in_one_interleaving_is_found() {
    assert_fails(FailureKind::Leak, || {
        let slot = Mutex::new(None);
        thread::scope(|scope| {
            scope.spawn(|| *slot.lock().unwrap() = Some(Arc::new(0)));
            forget(slot.lock().unwrap().take());
        });
    });
}

#[test]
fn a_raw_pointer_keeps_its_count() {
    let round_trip = |returned| {
        let pointer = Arc::into_raw(Arc::new(0));
        if returned {
            // SAFETY: the pointer came from `into_raw`, and this is its one use.
            drop(unsafe { Arc::from_raw(pointer) });
        }
    };
    assert_passes(|| round_trip(true));
    assert_fails(FailureKind::Leak, || round_trip(false));
}

#[test]
fn a_weak_cycle_is_no_leak() {
    struct Node(Weak<Node>);
    assert_passes(|| assert!(Arc::new_cyclic(|me| Node(me.clone())).0.upgrade().is_some()));
}

#[test]
fn what_others_drop_later_is_no_leak() {
    thread_local!(static KEPT: Arc<u8> = Arc::new(0));
    assert_passes(|| {
        KEPT.with(|_| ());
        let (sender, _never_read) = channel();
        let value = Arc::new(0);
        sender.send(value.clone()).unwrap();
        thread::spawn(move || KEPT.with(|_| value));
    });
}

#[test]
fn what_a_static_owns_is_no_leak() {
    static LAZY: LazyLock<Arc<u8>> = LazyLock::new(|| Arc::new(1));
    static ONCE: OnceLock<Arc<u8>> = OnceLock::new();
    assert_passes(|| assert_eq!(ONCE.get_or_init(|| Arc::new(1)), &*LAZY));
}
