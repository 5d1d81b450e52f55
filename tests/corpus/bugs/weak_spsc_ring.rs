//! A two-slot single-producer single-consumer ring carrying three items.
//! Bug: the consumer's index is stored Relaxed, so reusing a slot races with the read of it.

use super::rt;
use rt::cell::UnsafeCell;
use rt::sync::Arc;
use rt::sync::atomic::{AtomicUsize, Ordering::*};

const CAPACITY: usize = 2;
const ITEMS: usize = 3;

struct Ring {
    written: AtomicUsize,
    read: AtomicUsize,
    slots: [UnsafeCell<usize>; CAPACITY],
}

// SAFETY: the indices guard the slots (that is the claim under test), and a run has one thread
// going at a time.
unsafe impl Sync for Ring {}

pub fn run(fixed: bool) {
    let ring = Arc::new(Ring {
        written: AtomicUsize::new(0),
        read: AtomicUsize::new(0),
        slots: std::array::from_fn(|_| UnsafeCell::new(usize::MAX)),
    });
    let producer = {
        let ring = ring.clone();
        rt::thread::spawn(move || {
            for item in 0..ITEMS {
                while item >= ring.read.load(Acquire) + CAPACITY {
                    rt::thread::yield_now();
                }
                ring.slots[item % CAPACITY].with_mut(|slot| unsafe { *slot = item });
                ring.written.store(item + 1, Release);
            }
        })
    };
    for item in 0..ITEMS {
        while ring.written.load(Acquire) <= item {
            rt::thread::yield_now();
        }
        assert!(ring.slots[item % CAPACITY].with(|slot| unsafe { *slot }) == item, "wrong item");
        ring.read.store(item + 1, if fixed { Release } else { Relaxed });
    }
    producer.join().unwrap();
}
