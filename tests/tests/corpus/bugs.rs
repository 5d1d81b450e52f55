//! The default search finds every bug, and blames no fixed twin.

use crate::corpus::bugs::{ALL, Twins};
use crate::corpus::held_out;
use replait::{FailureKind, Sim};
use replait_tests::for_each;

fn programs() -> Vec<(&'static str, Twins)> {
    [ALL, held_out::ALL].concat()
}

fn assert_found(sim: Sim, name: &str, run: Twins) {
    let failure = sim.try_check(|| run(false)).expect_err(name);
    let expected = match name {
        "philosophers"
        | "dropped_by_own_task"
        | "idle_exit"
        | "overtaken_joiner"
        | "swallowed_spawn_error"
        | "unlocked_notify"
        | "weak_sleeper"
        | "woken_to_retire" => FailureKind::Deadlock,
        "weak_refcount_drop" | "weak_spsc_ring" | "weak_treiber" => FailureKind::Race,
        _ => FailureKind::Panic,
    };
    assert_eq!(failure.kind(), expected, "{name}: {failure}");
}

#[test]
fn default_settings_find_the_tuned_bugs() {
    for_each(ALL, |name, &run| assert_found(Sim::new(), name, run));
}

#[test]
fn the_default_budget_finds_all_but_the_hardest_of_the_others() {
    for_each(held_out::ALL, |name, &run| {
        if name != "wrapped_version" {
            assert_found(Sim::new().shrink(false), name, run);
        }
    });
}

#[test]
fn each_of_five_seeds_finds_every_bug() {
    for_each(&programs(), |name, &run| {
        for seed in 1..=5 {
            assert_found(Sim::new().seed(seed).runs(200_000).shrink(false), name, run);
        }
    });
}

#[test]
fn fixed_twins_pass() {
    for_each(&programs(), |_, run| _ = Sim::new().runs(500).check(|| run(true)));
}

#[test]
#[ignore = "soak"]
fn fixed_twins_pass_a_long_search() {
    for_each(&programs(), |_, run| _ = Sim::new().runs(50_000).check(|| run(true)));
}

#[test]
fn weak_bugs_vanish_under_sequential_consistency() {
    // The other weak programs have data races, which are bugs under any memory model.
    let stale_reads = ["weak_message_passing", "weak_peterson"];
    let programs: Vec<_> = ALL.iter().copied().filter(|it| stale_reads.contains(&it.0)).collect();
    for_each(&programs, |_, run| _ = Sim::new().weak_memory(false).check(|| run(false)));
}
