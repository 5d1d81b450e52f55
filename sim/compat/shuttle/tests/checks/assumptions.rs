//! Tests that pass only under shuttle's assumptions, and fail under `REPLAIT_STRICT`.

use shuttle::sync::atomic::{AtomicBool, Ordering::Relaxed};
use shuttle::sync::{Condvar, Mutex, RwLock, mpsc};
use shuttle::thread;
use std::time::Duration;

testing::assumptions! {
    |body| shuttle::check_random(body, 2_000);

    fn atomics_are_sequentially_consistent() {
        let (data, flag) = (AtomicBool::new(false), AtomicBool::new(false));
        thread::scope(|scope| {
            scope.spawn(|| [&data, &flag].map(|it| it.store(true, Relaxed)));
            assert!(flag.load(Relaxed) <= data.load(Relaxed));
        });
    }

    fn a_weak_exchange_never_fails_for_no_reason() {
        assert!(AtomicBool::new(false).compare_exchange_weak(false, true, Relaxed, Relaxed).is_ok());
    }

    fn a_wait_ends_only_when_notified() {
        let (ready, changed) = (Mutex::new(false), Condvar::new());
        thread::scope(|scope| {
            let guard = ready.lock().unwrap();
            scope.spawn(|| {
                *ready.lock().unwrap() = true;
                changed.notify_one();
            });
            assert!(*changed.wait(guard).unwrap());
        });
    }

    fn a_waiting_writer_lets_readers_in() {
        let lock = RwLock::new(());
        thread::scope(|scope| {
            let _reading = lock.read();
            scope.spawn(|| drop(lock.write()));
            scope.spawn(|| drop(lock.read())).join().unwrap();
        });
    }

    fn a_timeout_never_passes() {
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || sender.send(1));
        assert_eq!(receiver.recv_timeout(Duration::from_nanos(1)), Ok(1));
    }
}
