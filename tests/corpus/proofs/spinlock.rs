//! Main and its rivals take a compare-exchange spinlock several times each to increment plain data.

use super::rt;
use rt::cell::UnsafeCell;
use rt::sync::Arc;
use rt::sync::atomic::{AtomicBool, Ordering::*};

struct SpinLock {
    locked: AtomicBool,
    count: UnsafeCell<usize>,
}

// SAFETY: the lock guards `count`.
unsafe impl Sync for SpinLock {}

impl SpinLock {
    fn increment(&self) {
        while self.locked.compare_exchange(false, true, Acquire, Relaxed).is_err() {
            rt::thread::yield_now();
        }
        self.count.with_mut(|count| unsafe { *count += 1 });
        self.locked.store(false, Release);
    }
}

pub fn run<const RIVALS: usize, const ROUNDS: usize>() {
    let lock = Arc::new(SpinLock { locked: AtomicBool::new(false), count: UnsafeCell::new(0) });
    let rivals = [(); RIVALS].map(|()| {
        let lock = lock.clone();
        rt::thread::spawn(move || (0..ROUNDS).for_each(|_| lock.increment()))
    });
    (0..ROUNDS).for_each(|_| lock.increment());
    for rival in rivals {
        rival.join().unwrap();
    }
    assert_eq!(lock.count.with(|count| unsafe { *count }), (RIVALS + 1) * ROUNDS);
}
