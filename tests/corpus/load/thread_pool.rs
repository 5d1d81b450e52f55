//! A mutex-and-condvar pool of four workers runs 50 boxed jobs and shuts down.

use super::rt;
use rt::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use rt::sync::{Arc, Condvar, Mutex};
use std::collections::VecDeque;

const JOBS: usize = 50;

type Job = Box<dyn FnOnce() + Send>;

#[derive(Default)]
struct Queue {
    jobs: VecDeque<Job>,
    closed: bool,
}

struct Pool {
    queue: Mutex<Queue>,
    wake: Condvar,
}

impl Pool {
    fn submit(&self, job: Job) {
        self.queue.lock().unwrap().jobs.push_back(job);
        self.wake.notify_one();
    }

    fn close(&self) {
        self.queue.lock().unwrap().closed = true;
        self.wake.notify_all();
    }

    fn next_job(&self) -> Option<Job> {
        let mut queue = self.queue.lock().unwrap();
        while queue.jobs.is_empty() && !queue.closed {
            queue = self.wake.wait(queue).unwrap();
        }
        queue.jobs.pop_front()
    }
}

pub fn run() {
    let pool = Arc::new(Pool { queue: Mutex::new(Queue::default()), wake: Condvar::new() });
    let workers = [(); 4].map(|()| {
        let pool = pool.clone();
        rt::thread::spawn(move || {
            while let Some(job) = pool.next_job() {
                job();
            }
        })
    });
    let done = Arc::new(AtomicUsize::new(0));
    for _ in 0..JOBS {
        let done = done.clone();
        pool.submit(Box::new(move || {
            done.fetch_add(1, Relaxed);
        }));
    }
    pool.close();
    for worker in workers {
        worker.join().unwrap();
    }
    assert_eq!(done.load(Relaxed), JOBS);
}
