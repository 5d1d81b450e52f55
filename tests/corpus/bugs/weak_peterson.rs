//! Peterson's lock for two threads, guarding a counter.
//! Bug: Acquire and Release instead of SeqCst, so each can miss the other's flag and both enter.

use super::rt;
use rt::sync::Arc;
use rt::sync::atomic::{AtomicBool, AtomicUsize, Ordering::*};

struct Peterson {
    wants: [AtomicBool; 2],
    turn: AtomicUsize,
    counter: AtomicUsize,
}

impl Peterson {
    fn increment(&self, me: usize, fixed: bool) {
        let (store, load) = if fixed { (SeqCst, SeqCst) } else { (Release, Acquire) };
        let other = 1 - me;
        self.wants[me].store(true, store);
        self.turn.store(other, store);
        while self.wants[other].load(load) && self.turn.load(load) == other {
            rt::thread::yield_now();
        }
        self.counter.store(self.counter.load(Relaxed) + 1, Relaxed);
        self.wants[me].store(false, store);
    }
}

pub fn run(fixed: bool) {
    let lock = Arc::new(Peterson {
        wants: [AtomicBool::new(false), AtomicBool::new(false)],
        turn: AtomicUsize::new(0),
        counter: AtomicUsize::new(0),
    });
    let rival = {
        let lock = lock.clone();
        rt::thread::spawn(move || lock.increment(1, fixed))
    };
    lock.increment(0, fixed);
    rival.join().unwrap();
    assert!(lock.counter.load(Relaxed) == 2, "both entered");
}
