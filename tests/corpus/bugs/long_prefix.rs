//! Two threads do 600 and 520 irrelevant steps; then one rotates a log and the other writes to it.
//! Bug: rotation releases the lock between closing the old file and opening the new one.

use super::rt;
use rt::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use rt::sync::{Arc, Mutex};

fn serve(requests: usize) {
    let served = AtomicUsize::new(0);
    for _ in 0..requests {
        served.fetch_add(1, SeqCst);
    }
}

pub fn run(fixed: bool) {
    let log = Arc::new(Mutex::new(Some("old.log")));
    let rotator = {
        let log = log.clone();
        rt::thread::spawn(move || {
            serve(600);
            let mut file = log.lock().unwrap();
            *file = None;
            if !fixed {
                drop(file);
                file = log.lock().unwrap();
            }
            *file = Some("new.log");
        })
    };
    serve(520);
    let file = *log.lock().unwrap();
    assert!(file.is_some(), "wrote to a closed log");
    rotator.join().unwrap();
}
