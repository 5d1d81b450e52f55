//! One report of each kind, as snapshots.

use crate::programs::{failure, lost_update, opposite_transfers, relaxed_publication};
use replait::cell::UnsafeCell;
use replait::sync::atomic::{AtomicBool, AtomicU32, Ordering::*};
use replait::sync::{Arc, Condvar, Mutex, RwLock, mpsc};
use replait::time::Duration;
use replait::{FailureKind, Sim, hint, thread};
use replait_tests::assert_snapshot;

#[track_caller]
fn assert_report(name: &str, kind: FailureKind, body: impl Fn() + Sync) {
    let failure = failure(body);
    assert_eq!(failure.kind(), kind, "{failure}");
    assert_snapshot!(name, failure.snapshot());
}

#[test]
fn panic() {
    assert_report("panic", FailureKind::Panic, lost_update);
}

#[test]
fn deadlock() {
    assert_report("deadlock", FailureKind::Deadlock, opposite_transfers);
}

#[test]
fn lost_wake_up() {
    assert_report("lost_wake_up", FailureKind::Deadlock, || {
        let (mutex, ready) = (Mutex::new(()), Condvar::new());
        thread::scope(|scope| {
            scope.spawn(|| ready.notify_one());
            scope.spawn(|| drop(ready.wait(mutex.lock().unwrap())));
        });
    });
}

#[test]
fn reader_behind_writer() {
    assert_report("reader_behind_writer", FailureKind::Deadlock, || {
        let table = RwLock::new(0);
        thread::scope(|scope| {
            scope.spawn(|| drop((table.read(), table.read())));
            scope.spawn(|| drop(table.write()));
        });
    });
}

#[test]
fn lost_unpark() {
    assert_report("lost_unpark", FailureKind::Deadlock, || {
        let (ready, main) = (AtomicBool::new(false), thread::current());
        thread::scope(|scope| {
            scope.spawn(|| {
                main.unpark();
                ready.store(true, SeqCst);
            });
            while !ready.load(SeqCst) {
                thread::park();
            }
        });
    });
}

#[test]
fn a_scope_that_waits_for_its_member_is_part_of_a_cycle() {
    let failure = failure(|| {
        let mutex = Mutex::new(());
        let _held = mutex.lock();
        thread::scope(|scope| _ = scope.spawn(|| drop(mutex.lock())));
    });
    assert_eq!(failure.message(), "deadlock: a cycle of waits, main → thread-1 → main");
}

#[test]
fn livelock() {
    assert_report("livelock", FailureKind::Livelock, || {
        let arrived = Arc::new(AtomicU32::new(0));
        let theirs = arrived.clone();
        thread::spawn(move || theirs.fetch_add(1, SeqCst)).join().unwrap();
        while arrived.load(SeqCst) < 2 {
            hint::spin_loop();
        }
    });
}

#[test]
fn race() {
    struct Mailbox(UnsafeCell<u32>, AtomicBool);
    // SAFETY: that the flag guards the cell is the claim under test.
    unsafe impl Sync for Mailbox {}
    assert_report("race", FailureKind::Race, || {
        let mailbox = &Mailbox(UnsafeCell::new(0), AtomicBool::new(false));
        thread::scope(|scope| {
            scope.spawn(move || {
                mailbox.0.with_mut(|_| ());
                mailbox.1.store(true, Relaxed);
            });
            scope.spawn(move || mailbox.1.load(Relaxed).then(|| mailbox.0.with(|_| ())));
        });
    });
}

#[test]
fn stale_read() {
    assert_report("stale_read", FailureKind::Panic, relaxed_publication);
}

#[test]
fn leak() {
    struct Node(Mutex<Option<Arc<Node>>>);
    assert_report("leak", FailureKind::Leak, || {
        let node = Arc::new(Node(Mutex::new(None)));
        *node.0.lock().unwrap() = Some(node.clone());
    });
}

#[test]
fn fault() {
    assert_report("fault", FailureKind::Panic, || {
        let (done, changed) = (Mutex::new(false), Condvar::new());
        thread::scope(|scope| {
            let waiting = done.lock().unwrap();
            scope.spawn(|| {
                *done.lock().unwrap() = true;
                changed.notify_one();
            });
            assert!(*changed.wait(waiting).unwrap(), "woke too soon");
        });
    });
}

#[test]
fn stall() {
    assert_report("stall", FailureKind::Panic, || {
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            thread::sleep(Duration::from_millis(10));
            sender.send("pong")
        });
        assert!(receiver.recv_timeout(Duration::from_millis(50)).is_ok(), "no reply in time");
    });
}

#[test]
fn passing_run() {
    let trace = Sim::new().seed(7).trace(|| {
        let (sender, receiver) = mpsc::channel();
        thread::sleep(Duration::from_micros(1500));
        sender.send(1).unwrap();
        assert_eq!(receiver.recv(), Ok(1));
    });
    assert_snapshot!("passing_run", trace.snapshot());
}
