//! A Weak is tested for life and then upgraded, while another thread drops the last Arc.
//! Right verdict: panic. The drop can land between the two, so refcounts must be switch points.

use super::rt;
use rt::sync::Arc;

pub fn run() {
    let session = Arc::new(17u32);
    let handle = Arc::downgrade(&session);
    let closer = rt::thread::spawn(move || drop(session));
    let vanished = handle.strong_count() > 0 && handle.upgrade().is_none();
    closer.join().unwrap();
    assert!(!vanished, "alive a moment ago, gone now");
}
