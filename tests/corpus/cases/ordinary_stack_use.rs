//! The body and a child each keep a 128 KiB buffer on the stack.
//! Right verdict: pass. That is well inside std's default of 2 MiB.

use super::rt;
use std::hint::black_box;

#[inline(never)]
fn scratch(fill: u8) -> u8 {
    let mut page = [fill; 128 * 1024];
    black_box(&mut page);
    rt::thread::yield_now();
    page[page.len() - 1]
}

pub fn run() {
    let other = rt::thread::spawn(|| scratch(2));
    assert_eq!(scratch(1) + other.join().unwrap(), 3);
}
