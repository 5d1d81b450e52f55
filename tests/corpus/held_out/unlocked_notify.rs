//! Workers share out jobs, and the one that finishes the last tells the joiner.
//! Bug: it does so without the lock, perhaps between the joiner's check and its sleep.

use super::rt;
use rt::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use rt::sync::{Arc, Condvar, Mutex};

const WORKERS: usize = 8;
const JOBS: usize = 50;

#[derive(Default)]
struct Pool {
    taken: Mutex<usize>,
    finished: AtomicUsize,
    joining: Mutex<()>,
    all_done: Condvar,
}

impl Pool {
    fn take(&self) -> bool {
        let mut taken = self.taken.lock().unwrap();
        *taken += 1;
        *taken <= JOBS
    }

    fn work(&self, fixed: bool) {
        while self.take() {
            if self.finished.fetch_add(1, SeqCst) + 1 == JOBS {
                let _joining = fixed.then(|| self.joining.lock().unwrap());
                self.all_done.notify_all();
            }
        }
    }
}

pub fn run(fixed: bool) {
    let pool = Arc::new(Pool::default());
    for _ in 0..WORKERS {
        super::spawn(&pool, move |pool| pool.work(fixed));
    }
    let mut joining = pool.joining.lock().unwrap();
    while pool.finished.load(SeqCst) < JOBS {
        joining = pool.all_done.wait(joining).unwrap();
    }
}
