//! Each job is either run or cancelled. The last worker to leave cancels what is still queued.
//! Bug: a submit looks for a shutdown before it takes the lock, so its job can come after that.

use super::rt;
use rt::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use rt::sync::{Arc, Condvar, Mutex};

const WORKERS: usize = 12;
const JOBS: usize = 4;

#[derive(Default)]
struct Pool {
    queued: Mutex<usize>,
    wake: Condvar,
    closed: AtomicBool,
    left: AtomicUsize,
    settled: AtomicUsize,
}

impl Pool {
    fn submit(&self, fixed: bool) {
        if !self.closed.load(SeqCst) {
            let mut queued = self.queued.lock().unwrap();
            if !fixed || !self.closed.load(SeqCst) {
                *queued += 1;
                return self.wake.notify_one();
            }
        }
        self.settled.fetch_add(1, SeqCst);
    }

    fn work(&self) {
        let mut queued = self.queued.lock().unwrap();
        while !self.closed.load(SeqCst) {
            if *queued == 0 {
                queued = self.wake.wait(queued).unwrap();
            } else {
                *queued -= 1;
                drop(queued);
                self.settled.fetch_add(1, SeqCst);
                queued = self.queued.lock().unwrap();
            }
        }
        if self.left.fetch_add(1, SeqCst) + 1 == WORKERS {
            self.settled.fetch_add(std::mem::take(&mut *queued), SeqCst);
        }
    }

    fn close(&self) {
        let _queued = self.queued.lock().unwrap();
        self.closed.store(true, SeqCst);
        self.wake.notify_all();
    }
}

pub fn run(fixed: bool) {
    let pool = Arc::new(Pool::default());
    let workers = [(); WORKERS].map(|()| super::spawn(&pool, Pool::work));
    let client = super::spawn(&pool, move |pool| (0..JOBS).for_each(|_| pool.submit(fixed)));
    pool.close();
    super::join(workers.into_iter().chain([client]));
    assert!(pool.settled.load(SeqCst) == JOBS, "a job was neither run nor cancelled");
}
