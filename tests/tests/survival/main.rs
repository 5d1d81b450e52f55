//! Whatever a test does, it gets a verdict: no abort, no hang, and no effect on other tests.

mod libraries;
mod spinning;
mod stacks;
mod statics;
mod teardown;

use replait::{Failure, FailureKind, Sim};

/// The failure that default settings find in `body`, which must be of this `kind`.
#[track_caller]
fn fails(kind: FailureKind, body: impl Fn() + Sync) -> Failure {
    let failure = Sim::new().try_check(body).expect_err("it should fail");
    assert_eq!(failure.kind(), kind, "{failure}");
    assert!(failure.to_string().lines().count() <= 120, "{failure}");
    assert!(!std::thread::panicking());
    failure
}

/// Calls its closure when it is dropped.
struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}
