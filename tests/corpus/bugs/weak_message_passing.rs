//! A payload published through a flag.
//! Bug: the flag is Relaxed, so the reader can see it set and still read the old payload.

use super::rt;
use rt::sync::Arc;
use rt::sync::atomic::{AtomicBool, AtomicU32, Ordering::*};

struct Message {
    payload: AtomicU32,
    sent: AtomicBool,
}

pub fn run(fixed: bool) {
    let (release, acquire) = if fixed { (Release, Acquire) } else { (Relaxed, Relaxed) };
    let message = Arc::new(Message { payload: AtomicU32::new(0), sent: AtomicBool::new(false) });
    let sender = {
        let message = message.clone();
        rt::thread::spawn(move || {
            message.payload.store(7, Relaxed);
            message.sent.store(true, release);
        })
    };
    while !message.sent.load(acquire) {
        rt::thread::yield_now();
    }
    assert!(message.payload.load(Relaxed) == 7, "stale payload");
    sender.join().unwrap();
}
