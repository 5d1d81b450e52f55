//! The pool under the simulator.

#[macro_use]
mod support;

mod calls;
mod context;
mod groups;
mod hazards;
mod model;
mod proofs;
mod races;
mod shutdown;
mod threads;
mod timers;
mod waits;
mod work;

/// Runs this binary's sampled tests again, for longer. They inherit `SEED`.
#[test]
#[ignore = "soak"]
fn every_rule_holds_for_many_more_runs() {
    let mut tests = std::process::Command::new(std::env::current_exe().unwrap());
    tests.env("REPLAIT_RUNS", "5000").args(["--quiet", "--skip", "proofs::", "--skip", "model::"]);
    assert!(tests.status().unwrap().success());
}
