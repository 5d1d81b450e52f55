//! A thread banks its own park token, waits on a Condvar, and then spends the token.
//! Right verdict: pass, as on real std (Linux). The docs do not promise that other
//! blocking calls leave the token alone, so this one is fidelity rather than contract.

use super::rt;
use rt::sync::{Arc, Condvar, Mutex};

pub fn run() {
    rt::thread::current().unpark();
    let stock = Arc::new((Mutex::new(0u8), Condvar::new()));
    let theirs = stock.clone();
    let supplier = rt::thread::spawn(move || {
        *theirs.0.lock().unwrap() += 1;
        theirs.1.notify_all();
    });
    let mut items = stock.0.lock().unwrap();
    while *items == 0 {
        items = stock.1.wait(items).unwrap();
    }
    drop(items);
    supplier.join().unwrap();
    rt::thread::park();
}
