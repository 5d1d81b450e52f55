//! A thread-local with a const initialiser, used through LocalKey's get and set shorthands.
//! Right verdict: pass. Each thread of each execution starts from the initial value.

use super::rt;
use std::cell::Cell;

rt::thread_local! {
    static DEPTH: Cell<u32> = const { Cell::new(0) };
}

fn descend(by: u32) -> u32 {
    DEPTH.set(DEPTH.get() + by);
    rt::thread::yield_now();
    DEPTH.get()
}

pub fn run() {
    let other = rt::thread::spawn(|| descend(10));
    assert_eq!(descend(1), 1);
    assert_eq!(other.join().unwrap(), 10);
}
