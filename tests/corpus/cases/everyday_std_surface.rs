//! Stable std calls that users ask for: OnceLock, Barrier, wait_while, atomic get_mut, Arc<[T]>.
//! Right verdict: pass, with the source unchanged from its std form.

use super::rt;
use rt::sync::atomic::AtomicUsize;
use rt::sync::{Arc, Barrier, Condvar, Mutex, OnceLock};

pub fn run() {
    let weights: Arc<[usize]> = (1..=3).collect();
    let shared = Arc::new((OnceLock::new(), Barrier::new(2), Mutex::new(false), Condvar::new()));
    let (theirs, their_weights) = (shared.clone(), weights.clone());
    let other = rt::thread::spawn(move || {
        let (chosen, start, done, changed) = &*theirs;
        start.wait();
        let pick = *chosen.get_or_init(|| their_weights[0]);
        *done.lock().unwrap() = true;
        changed.notify_one();
        pick
    });
    let (chosen, start, done, changed) = &*shared;
    start.wait();
    let mut pick = AtomicUsize::new(*chosen.get_or_init(|| weights[2]));
    drop(changed.wait_while(done.lock().unwrap(), |done| !*done).unwrap());
    assert_eq!(*pick.get_mut(), other.join().unwrap());
}
