//! One long run: 4 threads x 5000 rounds x 5 operations (load, store, add, lock, unlock) = 100k
//! steps.

use super::rt;
use rt::sync::atomic::{AtomicUsize, Ordering::*};
use rt::sync::{Arc, Mutex};

const THREADS: usize = 4;
const ROUNDS: usize = 5000;

struct Shared {
    progress: [AtomicUsize; THREADS],
    rounds: AtomicUsize,
    locked_rounds: Mutex<usize>,
}

pub fn run() {
    let shared = Arc::new(Shared {
        progress: std::array::from_fn(|_| AtomicUsize::new(0)),
        rounds: AtomicUsize::new(0),
        locked_rounds: Mutex::new(0),
    });
    let threads: [_; THREADS] = std::array::from_fn(|id| {
        let shared = shared.clone();
        rt::thread::spawn(move || {
            let mut neighbour = 0;
            for round in 0..ROUNDS {
                let seen = shared.progress[(id + 1) % THREADS].load(Acquire);
                assert!(seen >= neighbour);
                neighbour = seen;
                shared.progress[id].store(round, Release);
                shared.rounds.fetch_add(1, Relaxed);
                *shared.locked_rounds.lock().unwrap() += 1;
            }
        })
    });
    for thread in threads {
        thread.join().unwrap();
    }
    assert_eq!(shared.rounds.load(Relaxed), THREADS * ROUNDS);
    assert_eq!(*shared.locked_rounds.lock().unwrap(), THREADS * ROUNDS);
}
