//! A payload is announced through a Relaxed flag, so the reader can see the flag without it.
//! Right verdict: panic. It needs a weak memory model; no plain interleaving shows it.

use super::rt;
use rt::sync::Arc;
use rt::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub fn run() {
    let shared = Arc::new((AtomicUsize::new(0), AtomicUsize::new(0)));
    let theirs = shared.clone();
    let reader = rt::thread::spawn(move || {
        let (len, item) = &*theirs;
        (len.load(Relaxed) == 1).then(|| item.load(Relaxed))
    });
    let (len, item) = &*shared;
    item.store(55, Relaxed);
    len.store(1, Relaxed);
    let got = reader.join().unwrap();
    assert_ne!(got, Some(0), "length visible before the item");
}
