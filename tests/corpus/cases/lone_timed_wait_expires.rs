//! A timed Condvar wait that nobody will ever notify.
//! Right verdict: pass. The wait times out; it is not a deadlock.

use super::rt;
use rt::sync::{Condvar, Mutex};
use std::time::Duration;

pub fn run() {
    let (lock, silence) = (Mutex::new(()), Condvar::new());
    let mut guard = lock.lock().unwrap();
    loop {
        let (back, result) = silence.wait_timeout(guard, Duration::from_millis(2)).unwrap();
        if result.timed_out() {
            break;
        }
        guard = back;
    }
}
