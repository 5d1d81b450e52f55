//! Five dining philosophers (main is one of them), one meal each.
//! Bug: all take the left fork first, so all five can hold one and deadlock.

use super::rt;
use rt::sync::{Arc, Mutex};

const SEATS: usize = 5;

fn dine(forks: &[Mutex<u32>; SEATS], seat: usize, fixed: bool) {
    let mut order = [seat, (seat + 1) % SEATS];
    if fixed {
        order.sort();
    }
    let mut first = forks[order[0]].lock().unwrap();
    let mut second = forks[order[1]].lock().unwrap();
    *first += 1;
    *second += 1;
}

pub fn run(fixed: bool) {
    let forks = Arc::new(std::array::from_fn(|_| Mutex::new(0)));
    let guests: [_; SEATS - 1] = std::array::from_fn(|seat| {
        let forks = forks.clone();
        rt::thread::spawn(move || dine(&forks, seat, fixed))
    });
    dine(&forks, SEATS - 1, fixed);
    for guest in guests {
        guest.join().unwrap();
    }
    assert!(forks.iter().all(|uses| *uses.lock().unwrap() == 2));
}
