//! Two threads, one increment each: the fixed cost of a run.

use super::rt;
use rt::sync::Arc;
use rt::sync::atomic::{AtomicUsize, Ordering::SeqCst};

pub fn run() {
    let counter = Arc::new(AtomicUsize::new(0));
    let other = {
        let counter = counter.clone();
        rt::thread::spawn(move || counter.fetch_add(1, SeqCst))
    };
    counter.fetch_add(1, SeqCst);
    other.join().unwrap();
    assert_eq!(counter.load(SeqCst), 2);
}
