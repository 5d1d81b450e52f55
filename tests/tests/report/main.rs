//! What happens after a failing run is found: shrinking, tokens, reports and pages.

use replait as rt;

#[allow(dead_code, reason = "only the bugs are used here")]
#[path = "../../corpus/mod.rs"]
mod corpus;

mod child;
mod folding;
mod inputs;
mod kinds;
mod logging;
mod nondeterminism;
mod page;
mod shrinking;
mod text;
mod tokens;

use replait::sync::atomic::{AtomicU32, Ordering::SeqCst};
use replait::{Failure, Sim, thread};

/// The failure that the default settings find in `body`.
#[track_caller]
fn failure(body: impl Fn() + Sync) -> Failure {
    Sim::new().try_check(body).expect_err("the search should fail")
}

/// Fails if a thread is preempted between its load and its store.
fn lost_update() {
    let count = AtomicU32::new(0);
    let add = || count.store(count.load(SeqCst) + 1, SeqCst);
    thread::scope(|scope| {
        scope.spawn(add);
        scope.spawn(add);
    });
    assert!(count.load(SeqCst) == 2, "lost an update");
}
