//! Writers all publish the same value; one reader, spawned last, checks it.
//! Bug: `ready` is set before `value`. It shows only while no writer at all has finished.

use super::rt;
use rt::sync::Arc;
use rt::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};

struct Slot {
    ready: AtomicBool,
    value: AtomicU32,
}

pub fn run<const WRITERS: usize>(fixed: bool) {
    let slot = Arc::new(Slot { ready: AtomicBool::new(false), value: AtomicU32::new(0) });
    let mut threads = Vec::new();
    for _ in 0..WRITERS {
        let slot = slot.clone();
        threads.push(rt::thread::spawn(move || {
            if fixed {
                slot.value.store(7, SeqCst);
                slot.ready.store(true, SeqCst);
            } else {
                slot.ready.store(true, SeqCst);
                slot.value.store(7, SeqCst);
            }
        }));
    }
    threads.push(rt::thread::spawn(move || {
        if slot.ready.load(SeqCst) {
            assert!(slot.value.load(SeqCst) == 7, "ready without a value");
        }
    }));
    for thread in threads {
        thread.join().unwrap();
    }
}
