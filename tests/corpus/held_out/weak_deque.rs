//! A work-stealing deque's owner pops from the bottom while thieves take from the top.
//! Bug: the owner's fence is AcqRel, not SeqCst, so it and a thief can take the same item.

use super::rt;
use rt::sync::Arc;
use rt::sync::atomic::{AtomicIsize, AtomicUsize, Ordering::*, fence};

const ITEMS: usize = 4;
const THIEVES: usize = 2;

#[derive(Default)]
struct Deque {
    top: AtomicIsize,
    bottom: AtomicIsize,
    takers: [AtomicUsize; ITEMS],
}

impl Deque {
    fn take(&self, item: isize) {
        assert!(self.takers[item as usize].fetch_add(1, Relaxed) == 0, "an item was taken twice");
    }

    fn claim_top(&self, top: isize) {
        if self.top.compare_exchange(top, top + 1, SeqCst, Relaxed).is_ok() {
            self.take(top);
        }
    }

    fn pop(&self, fixed: bool) {
        let bottom = self.bottom.load(Relaxed) - 1;
        self.bottom.store(bottom, Relaxed);
        fence(if fixed { SeqCst } else { AcqRel });
        let top = self.top.load(Relaxed);
        if top < bottom {
            return self.take(bottom);
        }
        if top == bottom {
            self.claim_top(top);
        }
        self.bottom.store(bottom + 1, Relaxed);
    }

    fn steal(&self) {
        let top = self.top.load(Acquire);
        fence(SeqCst);
        if top < self.bottom.load(Acquire) {
            self.claim_top(top);
        }
    }
}

pub fn run(fixed: bool) {
    let deque = Arc::new(Deque::default());
    deque.bottom.store(ITEMS as isize, Relaxed);
    for _ in 0..THIEVES {
        super::spawn(&deque, |deque| (0..2).for_each(|_| deque.steal()));
    }
    deque.pop(fixed);
}
