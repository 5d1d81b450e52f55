//! A relaxed increment races with a relaxed overwrite of the same counter.
//! Right verdict: pass. No store can fall between the read and the write of an RMW.

use super::rt;
use rt::sync::Arc;
use rt::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub fn run() {
    let counter = Arc::new(AtomicUsize::new(0));
    let theirs = counter.clone();
    let resetter = rt::thread::spawn(move || theirs.store(100, Relaxed));
    let before = counter.fetch_add(1, Relaxed);
    resetter.join().unwrap();
    let outcome = (before, counter.load(Relaxed));
    assert!(matches!(outcome, (0, 100) | (100, 101)), "impossible outcome {outcome:?}");
}
