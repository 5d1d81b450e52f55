//! Ways to run many programs and to gather what they do.

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner};
use replait::{FailureKind, Sim};
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

/// Runs `test` on every named item, and then fails with the names of those on which it panicked.
#[track_caller]
pub fn for_each<T>(items: &[(&str, T)], mut test: impl FnMut(&str, &T)) {
    assert!(!items.is_empty(), "nothing to test");
    let mut fails = |name, item| catch_unwind(AssertUnwindSafe(|| test(name, item))).is_err();
    let failed: Vec<_> =
        items.iter().filter(|(name, item)| fails(name, item)).map(|it| it.0).collect();
    assert!(failed.is_empty(), "failed on {failed:?}");
}

/// Runs `test` on `cases` generated values, and fails with the smallest on which it does. The
/// values are the same every time, unless `SEED` is a number.
#[track_caller]
pub fn for_all<S: Strategy>(cases: u32, values: S, test: impl Fn(S::Value) -> TestCaseResult) {
    let seed = std::env::var("SEED").ok().and_then(|seed| seed.trim().parse().ok()).unwrap_or(0);
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        max_shrink_iters: 2_000,
        // Most cases must count.
        max_global_rejects: cases,
        max_local_rejects: u32::MAX,
        ..Config::default()
    };
    if let Err(error) = TestRunner::new(config).run(&values, test) {
        panic!("with SEED={seed}: {error}");
    }
}

/// Has `search` run `body`, and returns its result with every value that `body` returned.
pub fn outcomes<T: Ord + Send, R>(
    search: impl FnOnce(&(dyn Fn() + Sync)) -> R,
    body: impl Fn() -> T + Sync,
) -> (R, BTreeSet<T>) {
    // std's lock, which the simulator does not see. It is taken when the run is all but over.
    let seen = Mutex::new(BTreeSet::new());
    let result = search(&|| {
        let outcome = body();
        seen.lock().unwrap().insert(outcome);
    });
    (result, seen.into_inner().unwrap())
}

/// Asserts that `check` and `prove` both pass `body`.
#[track_caller]
pub fn assert_passes(body: impl Fn() + Sync) {
    Sim::new().runs(300).check(&body);
    replait::prove(&body);
}

/// Asserts that `check` and `prove` both fail `body` with `kind`, and returns their reports.
#[track_caller]
pub fn assert_fails(kind: FailureKind, body: impl Fn() + Sync) -> [String; 2] {
    let sampled = Sim::new().try_check(&body).expect_err("`check` passed");
    let proved = Sim::new().try_prove(&body).expect_err("`prove` passed");
    [sampled, proved].map(|failure| {
        assert_eq!(failure.kind(), kind, "{failure}");
        failure.to_string()
    })
}
