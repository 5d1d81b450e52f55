//! When a search ends.

use crate::count_together;
use replait::{Sim, Strategy};
use std::panic::catch_unwind;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};

#[test]
fn the_closure_is_called_once_for_each_run() {
    for runs in [1, 2, 63, 64, 65, 1_000] {
        let calls = AtomicU64::new(0);
        let summary = Sim::new().runs(runs).check(|| _ = calls.fetch_add(1, SeqCst));
        assert_eq!((summary.runs(), calls.into_inner()), (runs, runs));
    }
}

#[test]
fn the_default_budget_counts_runs_and_steps() {
    assert_eq!(replait::check(|| count_together(2, 1)).runs(), 10_000);
    let long = replait::check(|| count_together(2, 500));
    assert!((1_000_000..1_100_000).contains(&long.steps()), "{long:?}");
}

#[test]
fn a_time_budget_lifts_the_default_budget() {
    let (start, budget) = (Instant::now(), Duration::from_millis(200));
    Sim::new().time_budget(budget).check(|| ());
    assert!(start.elapsed() >= budget);
}

#[test]
fn the_smaller_budget_ends_the_search() {
    let sim = Sim::new().runs(100);
    assert_eq!(sim.clone().time_budget(Duration::MAX).check(|| ()).runs(), 100);
    assert_eq!(sim.time_budget(Duration::ZERO).check(|| ()).runs(), 1);
}

#[test]
fn impossible_settings_are_refused() {
    let refusal = |make: fn(Sim) -> Sim| {
        let payload = catch_unwind(|| make(Sim::new())).unwrap_err();
        let text = payload.downcast_ref::<&str>().map(|text| text.to_string());
        text.unwrap_or_else(|| *payload.downcast().unwrap())
    };
    assert!(refusal(|sim| sim.runs(0)).contains("at least one run"));
    assert!(refusal(|sim| sim.workers(0)).contains("at least one worker"));
    assert!(refusal(|sim| sim.max_steps(0)).contains("at least one step"));
    assert!(refusal(|sim| sim.shard(0, 2)).contains("no shard 0/2"));
    assert!(refusal(|sim| sim.shard(3, 2)).contains("from 1"));
    assert!(refusal(|sim| sim.strategy(Strategy::Pct { depth: 0 })).contains("depth"));
    assert!(refusal(|sim| sim.replay("nonsense")).contains("nonsense"));
}
