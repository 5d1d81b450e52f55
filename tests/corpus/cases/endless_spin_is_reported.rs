//! A thread spins for two check-ins but only one ever comes; a Drop on its stack uses an atomic.
//! Right verdict: livelock, reported promptly and without an abort.

use super::rt;
use rt::sync::Arc;
use rt::sync::atomic::{AtomicUsize, Ordering::SeqCst};

struct Reset<'a>(&'a AtomicUsize);
impl Drop for Reset<'_> {
    fn drop(&mut self) {
        self.0.store(0, SeqCst);
    }
}

pub fn run() {
    let arrived = Arc::new(AtomicUsize::new(0));
    let theirs = arrived.clone();
    let guest = rt::thread::spawn(move || theirs.fetch_add(1, SeqCst));
    let _reset = Reset(&arrived);
    while arrived.load(SeqCst) < 2 {
        rt::hint::spin_loop();
    }
    guest.join().unwrap();
}
