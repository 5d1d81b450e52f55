//! Four threads increment one atomic 100 times each.

use super::rt;
use rt::sync::Arc;
use rt::sync::atomic::{AtomicUsize, Ordering::SeqCst};

pub fn run() {
    let counter = Arc::new(AtomicUsize::new(0));
    let threads = [(); 4].map(|()| {
        let counter = counter.clone();
        rt::thread::spawn(move || {
            for _ in 0..100 {
                counter.fetch_add(1, SeqCst);
            }
        })
    });
    for thread in threads {
        thread.join().unwrap();
    }
    assert_eq!(counter.load(SeqCst), 400);
}
