//! Helpers for the stand-ins' own tests.

use std::collections::BTreeSet;
use std::panic::{UnwindSafe, catch_unwind};
use std::process::Command;
use std::sync::{Arc, Mutex};

/// The report with which `search` fails.
#[track_caller]
pub fn report(search: impl FnOnce() + UnwindSafe) -> String {
    *catch_unwind(search).expect_err("the search should fail").downcast().expect("a report is text")
}

/// The token in a report.
#[track_caller]
pub fn token(report: &str) -> &str {
    let (_, rest) = report.rsplit_once("SEED=").expect("a report has a token");
    rest.split_whitespace().next().unwrap_or_default()
}

/// A test's body, as the peers take it.
pub type Body = Box<dyn Fn() + Send + Sync>;

/// All that `body` returns under `search`, in order.
pub fn outcomes<T: Ord + Send + 'static>(search: impl FnOnce(Body), body: fn() -> T) -> Vec<T> {
    let seen = Arc::new(Mutex::new(BTreeSet::new()));
    let shared = seen.clone();
    search(Box::new(move || {
        let outcome = body();
        shared.lock().unwrap().insert(outcome);
    }));
    std::mem::take(&mut *seen.lock().unwrap()).into_iter().collect()
}

/// Runs this binary's `test` again with these variables. Returns its output if it fails.
pub fn rerun(test: &str, variables: &[(&str, &str)]) -> Result<(), String> {
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "--include-ignored", test])
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(text.contains("running 1 test"), "there is no test called {test}");
    if output.status.success() { Ok(()) } else { Err(text.into_owned()) }
}

/// Declares tests in the module `assumptions` that pass `$search`, and one more that checks that
/// each fails it under `REPLAIT_STRICT`.
#[macro_export]
macro_rules! assumptions {
    ($search:expr; $(fn $name:ident() $body:block)*) => {
        const SEARCH: fn(fn()) = $search;

        $(#[test] fn $name() { SEARCH(|| $body) })*

        #[test]
        fn strict_checks_lift_each() {
            for name in [$(concat!("assumptions::", stringify!($name))),*] {
                let report = $crate::rerun(name, &[("REPLAIT_STRICT", " Yes ")]).expect_err(name);
                assert!(report.contains("SEED=r1-"), "{report}");
            }
        }
    };
}
