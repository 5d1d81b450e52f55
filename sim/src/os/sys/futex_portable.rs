//! A futex made of parked threads, for systems whose own cannot count whom it woke.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};
use std::time::Duration;

/// Each sleeping thread, with the address of its word.
type Sleepers = Vec<(usize, Thread)>;

fn sleepers(word: &AtomicU32) -> (usize, MutexGuard<'static, Sleepers>) {
    static BUCKETS: [Mutex<Sleepers>; 61] = [const { Mutex::new(Vec::new()) }; _];
    let address = word.as_ptr().addr();
    (address, BUCKETS[address % BUCKETS.len()].lock().unwrap_or_else(PoisonError::into_inner))
}

pub(crate) fn wait(word: &AtomicU32, expected: u32, timeout: Option<Duration>) -> bool {
    let me = thread::current();
    {
        let (address, mut sleepers) = sleepers(word);
        if word.load(SeqCst) != expected {
            return true;
        }
        sleepers.push((address, me.clone()));
    }
    let start = std::time::Instant::now();
    timeout.map_or_else(thread::park, thread::park_timeout);
    let (_, mut sleepers) = sleepers(word);
    let woken = sleepers.extract_if(.., |(_, thread)| thread.id() == me.id()).count() == 0;
    woken || timeout.is_none_or(|timeout| start.elapsed() < timeout)
}

pub(crate) fn wake(word: &AtomicU32, n: usize) -> usize {
    let (address, mut sleepers) = sleepers(word);
    let chosen = sleepers.extract_if(.., |(word, _)| *word == address).take(n);
    chosen.inspect(|(_, thread)| thread.unpark()).count()
}
