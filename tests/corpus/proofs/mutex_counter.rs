//! Main and its rivals increment a counter under a mutex twice each.

use super::rt;
use rt::sync::{Arc, Mutex};

const ROUNDS: usize = 2;

pub fn run<const RIVALS: usize>() {
    let counter = Arc::new(Mutex::new(0));
    let threads = [(); RIVALS].map(|()| {
        let counter = counter.clone();
        rt::thread::spawn(move || (0..ROUNDS).for_each(|_| *counter.lock().unwrap() += 1))
    });
    (0..ROUNDS).for_each(|_| *counter.lock().unwrap() += 1);
    for thread in threads {
        thread.join().unwrap();
    }
    assert_eq!(*counter.lock().unwrap(), (RIVALS + 1) * ROUNDS);
}
