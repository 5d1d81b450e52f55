//! Two transfers take two account locks in opposite orders, with Arcs and guards on both stacks.
//! Right verdict: deadlock, reported as an ordinary test failure. The process must not abort.

use super::rt;
use rt::sync::{Arc, Mutex};

fn transfer(accounts: &[Mutex<i32>; 2], from: usize) {
    let mut source = accounts[from].lock().unwrap();
    let mut sink = accounts[1 - from].lock().unwrap();
    *source -= 1;
    *sink += 1;
}

pub fn run() {
    let accounts = Arc::new([Mutex::new(5), Mutex::new(5)]);
    let theirs = accounts.clone();
    let clerk = rt::thread::spawn(move || transfer(&theirs, 1));
    transfer(&accounts, 0);
    clerk.join().unwrap();
}
