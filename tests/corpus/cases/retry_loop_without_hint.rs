//! A correct test-and-set lock whose retry loop has no spin hint and no yield.
//! Right verdict: pass. Any fair schedule lets the holder finish.

use super::rt;
use rt::sync::Arc;
use rt::sync::atomic::{
    AtomicBool, AtomicUsize,
    Ordering::{Acquire, Relaxed, Release},
};

fn bump((busy, count): &(AtomicBool, AtomicUsize)) {
    while busy.compare_exchange(false, true, Acquire, Relaxed).is_err() {}
    count.store(count.load(Relaxed) + 1, Relaxed);
    busy.store(false, Release);
}

pub fn run() {
    let shared = Arc::new((AtomicBool::new(false), AtomicUsize::new(0)));
    let theirs = shared.clone();
    let other = rt::thread::spawn(move || bump(&theirs));
    bump(&shared);
    other.join().unwrap();
    assert_eq!(shared.1.load(Relaxed), 2);
}
