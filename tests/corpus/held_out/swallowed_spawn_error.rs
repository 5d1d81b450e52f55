//! A pool starts a thread for each job, from a quota that it shares with a resolver.
//! Bug: it ignores a failed start if it has another thread, but that one is a listener, which never
//! comes back to the queue.

use super::rt;
use super::tally::Tally;
use rt::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use rt::sync::{Arc, Mutex};

const QUOTA: usize = 3;

#[derive(Default)]
struct Process {
    threads: AtomicUsize,
    queued: Mutex<usize>,
    done: Tally,
}

impl Process {
    fn reserve_thread(&self) -> bool {
        self.threads.try_update(SeqCst, SeqCst, |n| (n < QUOTA).then_some(n + 1)).is_ok()
    }

    fn drain(&self) {
        let jobs = std::mem::take(&mut *self.queued.lock().unwrap());
        (0..jobs).for_each(|_| self.done.add());
    }

    fn resolve(&self) {
        if self.reserve_thread() {
            self.threads.fetch_sub(1, SeqCst);
        }
    }
}

fn submit(process: &Arc<Process>, fixed: bool) {
    *process.queued.lock().unwrap() += 1;
    if process.reserve_thread() {
        super::spawn(process, |process| {
            process.drain();
            process.threads.fetch_sub(1, SeqCst);
        });
    } else if fixed {
        process.drain();
    }
}

pub fn run(fixed: bool) {
    let process = Arc::new(Process::default());
    assert!(process.reserve_thread());
    super::spawn(&process, |process| process.done.wait_for(2));
    super::spawn(&process, Process::resolve);
    for job in 1..=2 {
        submit(&process, fixed);
        process.done.wait_for(job);
    }
}
