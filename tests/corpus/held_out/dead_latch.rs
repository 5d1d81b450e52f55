//! A forking thread does its own half of the work, and sleeps on a latch in its frame if the
//! thieves have not finished theirs.
//! Bug: the thief that opens the latch then reads from it whom to wake. The frame may be gone.

use super::rt;
use super::tally::Tally;
use rt::sync::Arc;
use rt::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

const THIEVES: usize = 7;

#[derive(Default)]
struct Fork {
    finished: AtomicUsize,
    frame_is_gone: AtomicBool,
    items: AtomicUsize,
    sleeper: Tally,
}

impl Fork {
    fn compute(&self, items: usize) {
        (0..items).for_each(|_| _ = self.items.fetch_add(1, SeqCst));
    }

    fn owner(&self) -> &Tally {
        assert!(!self.frame_is_gone.load(SeqCst), "read a dead latch");
        &self.sleeper
    }

    fn steal(&self, fixed: bool) {
        self.compute(20);
        let owner = fixed.then(|| self.owner());
        if self.finished.fetch_add(1, SeqCst) + 1 == THIEVES {
            owner.unwrap_or_else(|| self.owner()).add();
        }
    }
}

pub fn run(fixed: bool) {
    let fork = Arc::new(Fork::default());
    for _ in 0..THIEVES {
        super::spawn(&fork, move |fork| fork.steal(fixed));
    }
    fork.compute(10);
    if fork.finished.load(SeqCst) < THIEVES {
        fork.sleeper.wait_for(1);
    }
    fork.frame_is_gone.store(true, SeqCst);
}
