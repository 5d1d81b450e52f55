//! An atomic and a lazily built Mutex live in plain statics.
//! Right verdict: pass. Every execution stands for a fresh process and sees the initial values.

use super::rt;
use rt::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use rt::sync::{LazyLock, Mutex};

static NEXT_TICKET: AtomicUsize = AtomicUsize::new(0);
static ISSUED: LazyLock<Mutex<Vec<usize>>> = LazyLock::new(Mutex::default);

fn take_ticket() {
    let ticket = NEXT_TICKET.fetch_add(1, Relaxed);
    ISSUED.lock().unwrap().push(ticket);
}

pub fn run() {
    let other = rt::thread::spawn(take_ticket);
    take_ticket();
    other.join().unwrap();
    let mut issued = ISSUED.lock().unwrap().clone();
    issued.sort();
    assert_eq!(issued, [0, 1], "state survived from an earlier execution");
}
