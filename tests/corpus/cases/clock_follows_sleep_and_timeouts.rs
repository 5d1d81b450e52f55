//! sleep and an expiring recv_timeout each move Instant forward by at least their duration.
//! Right verdict: pass, without spending real time.

use super::rt;
use rt::sync::mpsc::{RecvTimeoutError, channel};
use rt::time::Instant;
use std::time::Duration;

pub fn run() {
    let step = Duration::from_millis(15);
    let (_still_open, quiet) = channel::<()>();
    let start = Instant::now();
    rt::thread::sleep(step);
    assert!(start.elapsed() >= step);
    assert_eq!(quiet.recv_timeout(step), Err(RecvTimeoutError::Timeout));
    assert!(start.elapsed() >= 2 * step);
}
