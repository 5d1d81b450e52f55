//! Four threads increment a counter with a separate load and store, each under a lock.
//! Bug: the first thread takes a different lock from the others.

use super::rt;
use rt::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use rt::sync::{Arc, Mutex};

const THREADS: usize = 4;

struct Stats {
    hits_lock: Mutex<()>,
    config_lock: Mutex<()>,
    hits: AtomicUsize,
}

pub fn run(fixed: bool) {
    let stats = Arc::new(Stats {
        hits_lock: Mutex::new(()),
        config_lock: Mutex::new(()),
        hits: AtomicUsize::new(0),
    });
    let threads: [_; THREADS] = std::array::from_fn(|id| {
        let stats = stats.clone();
        rt::thread::spawn(move || {
            let lock = if id == 0 && !fixed { &stats.config_lock } else { &stats.hits_lock };
            let _guard = lock.lock().unwrap();
            stats.hits.store(stats.hits.load(SeqCst) + 1, SeqCst);
        })
    });
    for thread in threads {
        thread.join().unwrap();
    }
    assert!(stats.hits.load(SeqCst) == THREADS, "lost update");
}
