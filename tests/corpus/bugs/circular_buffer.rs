//! A two-slot ring with two producers, who reserve a position, fill it and commit it.
//! Bug: commits are counted in any order, so the consumer can read a slot that is not yet filled.

use super::rt;
use rt::sync::Arc;
use rt::sync::atomic::{AtomicUsize, Ordering::SeqCst};

const CAPACITY: usize = 2;

struct Ring {
    reserved: AtomicUsize,
    committed: AtomicUsize,
    consumed: AtomicUsize,
    slots: [AtomicUsize; CAPACITY],
}

fn spin_until(condition: impl Fn() -> bool) {
    while !condition() {
        rt::thread::yield_now();
    }
}

impl Ring {
    fn send(&self, value: usize, fixed: bool) {
        let position = self.reserved.fetch_add(1, SeqCst);
        spin_until(|| position < self.consumed.load(SeqCst) + CAPACITY);
        self.slots[position % CAPACITY].store(value, SeqCst);
        if fixed {
            spin_until(|| self.committed.load(SeqCst) == position);
        }
        self.committed.fetch_add(1, SeqCst);
    }

    fn receive(&self, position: usize) -> usize {
        spin_until(|| position < self.committed.load(SeqCst));
        let value = self.slots[position % CAPACITY].load(SeqCst);
        self.consumed.store(position + 1, SeqCst);
        value
    }
}

pub fn run(fixed: bool) {
    let ring = Arc::new(Ring {
        reserved: AtomicUsize::new(0),
        committed: AtomicUsize::new(0),
        consumed: AtomicUsize::new(0),
        slots: std::array::from_fn(|_| AtomicUsize::new(0)),
    });
    let producers = [[1, 2], [3, 4]].map(|values| {
        let ring = ring.clone();
        rt::thread::spawn(move || values.into_iter().for_each(|value| ring.send(value, fixed)))
    });
    let mut received = [0, 1, 2, 3].map(|position| ring.receive(position));
    for producer in producers {
        producer.join().unwrap();
    }
    received.sort();
    assert!(received == [1, 2, 3, 4], "read an unfilled slot");
}
