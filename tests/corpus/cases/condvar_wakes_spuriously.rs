//! A Condvar wait is guarded by `if` rather than a loop; the only notify follows the update.
//! Right verdict: panic. std lets wait return with no notification.

use super::rt;
use rt::sync::{Arc, Condvar, Mutex};

pub fn run() {
    let shelf = Arc::new((Mutex::new(Vec::new()), Condvar::new()));
    let theirs = shelf.clone();
    let baker = rt::thread::spawn(move || {
        theirs.0.lock().unwrap().push('b');
        theirs.1.notify_one();
    });
    let mut loaves = shelf.0.lock().unwrap();
    if loaves.is_empty() {
        loaves = shelf.1.wait(loaves).unwrap();
    }
    let loaf = loaves.pop();
    drop(loaves);
    baker.join().unwrap();
    assert!(loaf.is_some(), "woke to an empty shelf");
}
