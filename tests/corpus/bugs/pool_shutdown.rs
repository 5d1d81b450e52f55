//! A two-worker pool that must finish every job submitted before it is closed.
//! Bug: a worker finds the queue empty, then finds the pool closed, and exits. If both are
//! between those checks during the last submit and the close, that job is lost.

use super::rt;
use rt::sync::atomic::{AtomicBool, Ordering::SeqCst};
use rt::sync::{Arc, Condvar, Mutex};
use std::collections::VecDeque;

const WORKERS: usize = 2;

struct Pool {
    jobs: Mutex<VecDeque<u32>>,
    wake: Condvar,
    closed: AtomicBool,
}

impl Pool {
    fn submit(&self, job: u32) {
        self.jobs.lock().unwrap().push_back(job);
        self.wake.notify_one();
    }

    fn close(&self) {
        let _jobs = self.jobs.lock().unwrap();
        self.closed.store(true, SeqCst);
        self.wake.notify_all();
    }

    fn pop(&self) -> Option<u32> {
        self.jobs.lock().unwrap().pop_front()
    }

    fn work(&self, fixed: bool) -> u32 {
        let mut total = 0;
        loop {
            while let Some(job) = self.pop() {
                total += job;
            }
            if self.closed.load(SeqCst) && (!fixed || self.jobs.lock().unwrap().is_empty()) {
                return total;
            }
            let mut jobs = self.jobs.lock().unwrap();
            while jobs.is_empty() && !self.closed.load(SeqCst) {
                jobs = self.wake.wait(jobs).unwrap();
            }
        }
    }
}

pub fn run(fixed: bool) {
    let pool = Arc::new(Pool {
        jobs: Mutex::new(VecDeque::new()),
        wake: Condvar::new(),
        closed: AtomicBool::new(false),
    });
    let workers = [(); WORKERS].map(|()| {
        let pool = pool.clone();
        rt::thread::spawn(move || pool.work(fixed))
    });
    for job in [1, 2, 4] {
        pool.submit(job);
    }
    pool.close();
    let total: u32 = workers.into_iter().map(|worker| worker.join().unwrap()).sum();
    assert!(total == 7, "job lost at shutdown");
}
