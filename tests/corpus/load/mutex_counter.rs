//! Four threads increment a counter under a mutex 100 times each.

use super::rt;
use rt::sync::{Arc, Mutex};

pub fn run() {
    let counter = Arc::new(Mutex::new(0));
    let threads = [(); 4].map(|()| {
        let counter = counter.clone();
        rt::thread::spawn(move || {
            for _ in 0..100 {
                *counter.lock().unwrap() += 1;
            }
        })
    });
    for thread in threads {
        thread.join().unwrap();
    }
    assert_eq!(*counter.lock().unwrap(), 400);
}
