//! Double-checked initialisation by two threads, among eight busy threads that never touch it.
//! Bug: `ready` is set before the last field is written, so the fast path can see half a config.

use super::rt;
use rt::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use rt::sync::{Arc, Mutex};

const NOISY_THREADS: usize = 8;
const NOISE: usize = 20;

struct Config {
    ready: AtomicBool,
    init_lock: Mutex<()>,
    width: AtomicUsize,
    height: AtomicUsize,
}

impl Config {
    fn area(&self, fixed: bool) -> usize {
        if !self.ready.load(SeqCst) {
            let _guard = self.init_lock.lock().unwrap();
            if !self.ready.load(SeqCst) {
                self.width.store(4, SeqCst);
                if fixed {
                    self.height.store(3, SeqCst);
                    self.ready.store(true, SeqCst);
                } else {
                    self.ready.store(true, SeqCst);
                    self.height.store(3, SeqCst);
                }
            }
        }
        self.width.load(SeqCst) * self.height.load(SeqCst)
    }
}

pub fn run(fixed: bool) {
    let config = Arc::new(Config {
        ready: AtomicBool::new(false),
        init_lock: Mutex::new(()),
        width: AtomicUsize::new(0),
        height: AtomicUsize::new(0),
    });
    let metrics = Arc::new((AtomicUsize::new(0), Mutex::new(0)));
    let mut threads = Vec::new();
    for _ in 0..NOISY_THREADS {
        let metrics = metrics.clone();
        threads.push(rt::thread::spawn(move || {
            for _ in 0..NOISE {
                metrics.0.fetch_add(1, SeqCst);
                *metrics.1.lock().unwrap() += 1;
            }
        }));
    }
    for _ in 0..2 {
        let config = config.clone();
        threads.push(rt::thread::spawn(move || {
            assert!(config.area(fixed) == 12, "half-built config")
        }));
    }
    for thread in threads {
        thread.join().unwrap();
    }
}
