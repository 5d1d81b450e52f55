//! Spawns 100 threads that only return a value, then joins them all.

use super::rt;

pub fn run() {
    let threads: Vec<_> = (0..100).map(|id| rt::thread::spawn(move || id)).collect();
    let total: usize = threads.into_iter().map(|thread| thread.join().unwrap()).sum();
    assert_eq!(total, 4950);
}
