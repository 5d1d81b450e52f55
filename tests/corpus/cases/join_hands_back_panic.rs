//! A child panics on purpose and the parent inspects the payload that join returns.
//! Right verdict: pass. In std a child's panic is a value for whoever joins it.

use super::rt;
use std::panic::panic_any;

#[derive(Debug, PartialEq)]
struct Cancelled(u8);

pub fn run() {
    let job = rt::thread::spawn(|| -> u8 { panic_any(Cancelled(4)) });
    let payload = job.join().unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&Cancelled(4)));
}
