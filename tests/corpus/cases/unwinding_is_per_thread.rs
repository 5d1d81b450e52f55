//! One thread is switched out in a destructor while unwinding a panic that it later catches.
//! Right verdict: pass. The other thread is not panicking and its mutex is not poisoned.

use super::rt;
use rt::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use rt::sync::{Arc, Mutex};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

struct Tally<'a>(&'a AtomicUsize);
impl Drop for Tally<'_> {
    fn drop(&mut self) {
        self.0.fetch_add(1, SeqCst);
        self.0.fetch_add(1, SeqCst);
    }
}

pub fn run() {
    let ticks = Arc::new(AtomicUsize::new(0));
    let theirs = ticks.clone();
    let unlucky = rt::thread::spawn(move || {
        let caught = catch_unwind(AssertUnwindSafe(|| {
            let _tally = Tally(&theirs);
            resume_unwind(Box::new(()));
        }));
        assert!(caught.is_err());
    });
    let private = Mutex::new(());
    let guard = private.lock().unwrap();
    ticks.fetch_add(1, SeqCst);
    let looked_panicky = rt::thread::panicking();
    drop(guard);
    unlucky.join().unwrap();
    assert!(!looked_panicky, "another thread's unwinding showed through");
    assert!(private.lock().is_ok(), "poisoned by another thread's unwinding");
}
