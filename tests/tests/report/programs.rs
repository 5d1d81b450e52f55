//! Failing programs that several tests look at.

use replait::sync::atomic::{AtomicBool, AtomicU32, Ordering::*};
use replait::sync::{Arc, Mutex};
use replait::{Failure, Sim, thread, trace};

/// The failure that the default settings find in `body`.
#[track_caller]
pub fn failure(body: impl Fn() + Sync) -> Failure {
    Sim::new().try_check(body).expect_err("the search should fail")
}

/// Fails if a thread is preempted between its load and its store.
pub fn lost_update() {
    let count = AtomicU32::new(0);
    let add = || count.store(count.load(SeqCst) + 1, SeqCst);
    thread::scope(|scope| {
        scope.spawn(add);
        scope.spawn(add);
    });
    assert!(count.load(SeqCst) == 2, "lost an update");
}

pub fn opposite_transfers() {
    let accounts = Arc::new([Mutex::new(10), Mutex::new(10)]);
    trace::name(&accounts[0], "savings");
    trace::name(&accounts[1], "cheques");
    let transfer = move |from: usize, to: usize| {
        let mut from = accounts[from].lock().unwrap();
        let mut to = accounts[to].lock().unwrap();
        (*from, *to) = (*from - 1, *to + 1);
    };
    let theirs = transfer.clone();
    let teller = thread::Builder::new().name("teller".into()).spawn(move || theirs(0, 1)).unwrap();
    transfer(1, 0);
    teller.join().unwrap();
}

pub fn relaxed_publication() {
    let (data, ready) = (AtomicU32::new(0), AtomicBool::new(false));
    trace::name(&data, "data");
    trace::name(&ready, "ready");
    thread::scope(|scope| {
        scope.spawn(|| {
            data.store(42, Relaxed);
            ready.store(true, Relaxed);
        });
        scope.spawn(|| {
            if ready.load(Acquire) {
                assert!(data.load(Relaxed) == 42, "ready, but no data");
            }
        });
    });
}

/// Fails after a loop that folds, with markup wherever a program can put text.
pub fn marked_up() {
    const MARKUP: &str = "</title><img src=x onerror='document.title=1'>";
    let count = AtomicU32::new(0);
    trace::name(&count, MARKUP);
    thread::scope(|scope| {
        let worker = thread::Builder::new().name("<script>".into());
        let work = || (0..50).for_each(|_| _ = count.fetch_add(1, SeqCst));
        worker.spawn_scoped(scope, work).unwrap();
    });
    assert!(count.load(SeqCst) == 0, "{MARKUP}");
}
