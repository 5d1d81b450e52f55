//! Seeds, workers and shards.

use crate::{count_together, on_threads};
use replait::{Sim, choose};
use replait_tests::outcomes;
use std::collections::BTreeSet;

/// Stands for each run by 60 bits that it draws.
fn runs_of(sim: Sim) -> BTreeSet<[usize; 2]> {
    outcomes(|body| sim.check(body), || [choose(1 << 30), choose(1 << 30)]).1
}

#[test]
fn a_seed_decides_every_run() {
    let runs = |seed| runs_of(Sim::new().seed(seed).runs(200));
    assert_eq!(runs(1), runs(1));
    assert!(runs(1).is_disjoint(&runs(2)));
}

#[test]
fn a_search_does_not_depend_on_those_before_it() {
    let summary = || Sim::new().runs(200).check(|| count_together(3, 4));
    let first = summary();
    Sim::new().runs(50).check(|| count_together(70, 2));
    assert_eq!(summary(), first);
}

#[test]
fn workers_give_the_same_summary() {
    for sim in [Sim::new().runs(1_000), Sim::new()] {
        let summary = |workers| sim.clone().workers(workers).check(|| count_together(3, 60));
        let alone = summary(1);
        assert_eq!([summary(2), summary(5)], [alone.clone(), alone]);
    }
}

#[test]
fn workers_give_the_same_failure() {
    for seed in 0..10 {
        let report = |workers| {
            let sim = Sim::new().seed(seed).shrink(false).workers(workers);
            let failure = sim.try_check(|| on_threads(2, |_| assert!(choose(600) < 599)));
            failure.unwrap_err().to_string()
        };
        assert_eq!(report(4), report(1));
    }
}

#[test]
fn workers_run_at_once() {
    // Only the first run of each worker comes to the barrier.
    let barrier = std::sync::Barrier::new(3);
    let workers = std::sync::Mutex::new(std::collections::HashSet::new());
    Sim::new().workers(3).runs(1_000).check(|| {
        if workers.lock().unwrap().insert(std::thread::current().id()) {
            barrier.wait();
        }
    });
    assert_eq!(workers.into_inner().unwrap().len(), 3);
}

#[test]
fn shards_split_one_search() {
    let shards = [1, 2, 3].map(|index| runs_of(Sim::new().runs(128).shard(index, 3)));
    let together = BTreeSet::from_iter(shards.into_iter().flatten());
    assert_eq!(together.len(), 3 * 128);
    assert_eq!(together, runs_of(Sim::new().runs(3 * 128)));
}
