//! A chain of two-slot single-producer single-consumer rings delivers its items to main in order.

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

// SAFETY: the indices give each slot to one side at a time.
unsafe impl Sync for Ring {}

impl Ring {
    fn send(&self, position: usize, item: usize) {
        while position >= self.read.load(Acquire) + CAPACITY {
            rt::thread::yield_now();
        }
        self.slots[position % CAPACITY].with_mut(|slot| unsafe { *slot = item });
        self.written.store(position + 1, Release);
    }

    fn receive(&self, position: usize) -> usize {
        while self.written.load(Acquire) <= position {
            rt::thread::yield_now();
        }
        let item = self.slots[position % CAPACITY].with(|slot| unsafe { *slot });
        self.read.store(position + 1, Release);
        item
    }
}

pub fn run<const RINGS: usize>() {
    let rings: Arc<[Ring; RINGS]> = Arc::new(std::array::from_fn(|_| Ring {
        written: AtomicUsize::new(0),
        read: AtomicUsize::new(0),
        slots: std::array::from_fn(|_| UnsafeCell::new(usize::MAX)),
    }));
    let producers: [_; RINGS] = std::array::from_fn(|stage| {
        let rings = rings.clone();
        rt::thread::spawn(move || {
            for position in 0..ITEMS {
                let item = if stage == 0 { position } else { rings[stage - 1].receive(position) };
                rings[stage].send(position, item);
            }
        })
    });
    for position in 0..ITEMS {
        assert_eq!(rings[RINGS - 1].receive(position), position);
    }
    for producer in producers {
        producer.join().unwrap();
    }
}
