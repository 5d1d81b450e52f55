//! `SEED` and the `REPLAIT_*` variables.

use crate::child::child;
use crate::on_threads;
use replait::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use replait::{Sim, choose};

/// Prints what tells the search from any other.
fn print_search(sim: Sim) {
    let (summary, draws) = replait_tests::outcomes(|body| sim.check(body), || choose(1 << 30));
    eprintln!("{} runs, drawing {}", summary.runs(), draws.iter().sum::<usize>());
}

#[test]
fn seeds_are_read_as_people_type_them() {
    let child = child(|| print_search(Sim::new().runs(10)));
    let run = |seed| child.run(&[("SEED", seed)]).unwrap();
    let fixed = child.run(&[]).unwrap();
    assert_eq!([run(""), run("0")], [fixed.clone(), fixed.clone()]);
    let other = run("1000");
    assert_ne!(other, fixed);
    for spelling in [" 1000 ", "\"1000\"", "1_000", "0x3E8", "SEED=1000"] {
        assert_eq!(run(spelling), other, "{spelling}");
    }
}

#[test]
fn a_random_seed_is_printed() {
    let child = child(|| print_search(Sim::new().runs(10)));
    let run = |seed| child.run(&[("SEED", seed)]).unwrap();
    let (first, second) = (run("random"), run("Random"));
    assert_ne!(first, second);
    let (announcement, search) = first.split_once('\n').unwrap();
    assert_eq!(run(announcement.rsplit_once("SEED=").unwrap().1), search);
}

#[test]
fn a_token_replays_in_one_run() {
    let child = child(|| {
        replait::check(|| {
            eprintln!("a run");
            let count = AtomicUsize::new(0);
            on_threads(2, |_| count.store(count.load(SeqCst) + 1, SeqCst));
            assert!(count.load(SeqCst) == 2, "lost an update");
        });
    });
    let report = child.run(&[]).unwrap_err();
    let token = report.split_once("SEED=").unwrap().1.split_once(' ').unwrap().0;
    let replay = child.run(&[("SEED", token)]).unwrap_err();
    assert_eq!(replay.matches("a run\n").count(), 1, "{replay}");
    assert!(replay.contains("lost an update"), "{replay}");
}

#[test]
fn variables_set_the_budget_and_the_shard() {
    let child = child(|| print_search(Sim::new()));
    let run = |variables: &[_]| child.run(variables).unwrap();
    let runs = ("REPLAIT_RUNS", "1,000");
    let whole = run(&[runs]);
    assert!(whole.starts_with("1000 runs"), "{whole}");
    assert_eq!(run(&[runs, ("REPLAIT_WORKERS", "3")]), whole);
    assert_eq!(run(&[runs, ("REPLAIT_WORKERS", "Auto"), ("REPLAIT_TIME", "1h 30m")]), whole);
    assert_ne!(run(&[runs, ("REPLAIT_SHARD", "2 / 2")]), whole);
    assert!(run(&[("REPLAIT_TIME", "0")]).starts_with("1 runs"));
}

#[test]
fn the_code_overrules_the_environment() {
    let child = child(|| print_search(Sim::new().seed(3).runs(10).shard(1, 1)));
    let variables = [("SEED", "4"), ("REPLAIT_RUNS", "20"), ("REPLAIT_SHARD", "2/2")];
    assert_eq!(child.run(&variables).unwrap(), child.run(&[]).unwrap());
}

#[test]
fn a_bad_value_fails_the_test_and_is_named() {
    let child = child(|| _ = replait::check(|| ()));
    for (name, value) in [
        ("SEED", "-1"),
        ("SEED", "18446744073709551616"),
        ("SEED", "r1-"),
        ("REPLAIT_RUNS", "0"),
        ("REPLAIT_RUNS", "many"),
        ("REPLAIT_TIME", "soon"),
        ("REPLAIT_TIME", "-1"),
        ("REPLAIT_WORKERS", "0"),
        ("REPLAIT_SHARD", "0/2"),
        ("REPLAIT_SHARD", "2"),
    ] {
        let error = child.run(&[(name, value)]).unwrap_err();
        assert!(error.contains(&format!("{name}={value:?} is not valid: ")), "{error}");
    }
}
