//! A worker announces that it will sleep and looks at the queue once more. A producer pushes and
//! then looks for sleepers.
//! Bug: the producer has no fence between the two, so each can miss the other.

use super::rt;
use super::tally::Tally;
use rt::sync::Arc;
use rt::sync::atomic::{AtomicUsize, Ordering::*, fence};

const JOBS: usize = 4;

#[derive(Default)]
struct Pool {
    pushed: AtomicUsize,
    naps: AtomicUsize,
    alarms: Tally,
}

pub fn run(fixed: bool) {
    let pool = Arc::new(Pool::default());
    let worker = super::spawn(&pool, |pool| {
        let (mut done, mut naps) = (0, 0);
        while done < JOBS {
            naps += 1;
            pool.naps.store(naps, Relaxed);
            fence(SeqCst);
            match pool.pushed.load(Acquire) {
                pushed if pushed > done => done = pushed,
                _ => pool.alarms.wait_for(naps),
            }
        }
    });
    let mut alarms = 0;
    for job in 1..=JOBS {
        pool.pushed.store(job, Release);
        if fixed {
            fence(SeqCst);
        }
        let naps = pool.naps.load(Relaxed);
        (alarms..naps).for_each(|_| pool.alarms.add());
        alarms = naps;
    }
    worker.join().unwrap();
}
