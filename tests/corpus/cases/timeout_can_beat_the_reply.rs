//! A caller assumes that a runnable helper always answers within a millisecond.
//! Right verdict: panic. Nothing bounds a thread's delay, so timers must race with runnable
//! threads.

use super::rt;
use rt::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

pub fn run() {
    let call = Arc::new((Mutex::new(None), Condvar::new()));
    let theirs = call.clone();
    let helper = rt::thread::spawn(move || {
        *theirs.0.lock().unwrap() = Some(9u8);
        theirs.1.notify_one();
    });
    let mut reply = call.0.lock().unwrap();
    while reply.is_none() {
        let (back, result) = call.1.wait_timeout(reply, Duration::from_millis(1)).unwrap();
        reply = back;
        if result.timed_out() {
            break;
        }
    }
    let answer = *reply;
    drop(reply);
    helper.join().unwrap();
    assert!(answer.is_some(), "gave up before the reply");
}
