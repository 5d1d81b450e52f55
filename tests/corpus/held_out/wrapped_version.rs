//! A sequence lock guards a pair.
//! Bug: its version has six bits, so a reader that misses exactly 32 writes sees no change.

use super::rt;
use rt::sync::Arc;
use rt::sync::atomic::{AtomicUsize, Ordering::SeqCst};

const WRITES: usize = 40;

#[derive(Default)]
struct Pair {
    version: AtomicUsize,
    halves: [AtomicUsize; 2],
}

pub fn run(fixed: bool) {
    let mask = if fixed { usize::MAX } else { 0x3F };
    let pair = Arc::new(Pair::default());
    super::spawn(&pair, move |pair| {
        for write in 1..=WRITES {
            pair.version.store((2 * write - 1) & mask, SeqCst);
            pair.halves.iter().for_each(|half| half.store(write, SeqCst));
            pair.version.store((2 * write) & mask, SeqCst);
        }
    });
    let version = pair.version.load(SeqCst);
    let [left, right] = pair.halves.each_ref().map(|half| half.load(SeqCst));
    if version.is_multiple_of(2) && pair.version.load(SeqCst) == version {
        assert!(left == right, "a torn read");
    }
}
