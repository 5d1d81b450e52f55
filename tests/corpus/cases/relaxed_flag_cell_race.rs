//! A plain cell is handed over with a Release store but picked up with a Relaxed load.
//! Right verdict: race. The report should name both accesses, with threads and source lines.

use super::rt;
use rt::cell::UnsafeCell;
use rt::sync::Arc;
use rt::sync::atomic::{
    AtomicBool,
    Ordering::{Relaxed, Release},
};

struct Mailbox {
    full: AtomicBool,
    letter: UnsafeCell<u32>,
}

// SAFETY: `full` guards `letter` (that is the claim under test), and a run has one thread going at
// a time.
unsafe impl Sync for Mailbox {}

pub fn run() {
    let mailbox = Arc::new(Mailbox { full: AtomicBool::new(false), letter: UnsafeCell::new(0) });
    let theirs = mailbox.clone();
    let postman = rt::thread::spawn(move || {
        theirs.letter.with_mut(|p| unsafe { *p = 8 });
        theirs.full.store(true, Release);
    });
    if mailbox.full.load(Relaxed) {
        mailbox.letter.with(|p| unsafe { *p });
    }
    postman.join().unwrap();
}
