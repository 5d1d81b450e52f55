//! Twelve workers each set their own bit of one word.
//! Right verdict: pass, with no cap on threads and in bounded time.

use super::rt;
use rt::sync::Arc;
use rt::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub fn run() {
    let roll = Arc::new(AtomicUsize::new(0));
    let workers: Vec<_> = (0..12)
        .map(|seat| {
            let roll = roll.clone();
            rt::thread::spawn(move || roll.fetch_or(1 << seat, Relaxed))
        })
        .collect();
    for worker in workers {
        worker.join().unwrap();
    }
    assert_eq!(roll.load(Relaxed), 0xfff);
}
