//! A queue of delayed work keeps one timer armed while it holds anything.
//! Bug: the thread that empties it cancels the timer after unlocking, and so may cancel the arming
//! of a later item, which then never runs.

use super::rt;
use rt::sync::atomic::{AtomicBool, Ordering::SeqCst};
use rt::sync::{Arc, Mutex};

const CLIENTS: usize = 8;
const ITEMS: usize = 10;

#[derive(Default)]
struct Delayed {
    items: Mutex<usize>,
    armed: AtomicBool,
}

impl Delayed {
    fn push(&self) {
        *self.items.lock().unwrap() += 1;
        self.armed.store(true, SeqCst);
    }

    fn expire(&self, fixed: bool) {
        let mut items = self.items.lock().unwrap();
        *items = 0;
        if !fixed {
            drop(items);
        }
        self.armed.store(false, SeqCst);
    }
}

pub fn run(fixed: bool) {
    let queue = Arc::new(Delayed::default());
    queue.push();
    let timer = super::spawn(&queue, move |queue| queue.expire(fixed));
    let client = |()| super::spawn(&queue, |queue| (0..ITEMS).for_each(|_| queue.push()));
    super::join([(); CLIENTS].map(client).into_iter().chain([timer]));
    assert!(queue.armed.load(SeqCst) || *queue.items.lock().unwrap() == 0, "delayed work stalls");
}
