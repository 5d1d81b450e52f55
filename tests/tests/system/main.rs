//! The pool and the futures together, under every fault.

mod cache;
mod closing;
mod graphs;
#[path = "../../examples/majority_read.rs"]
#[expect(dead_code, reason = "its `main` is for the example")]
mod majority_read;

use replait::sync::Arc;
use replait::time::Duration;
use replait::{Fault, Sim};
use replait_futures::{Event, Future, Inline, Outcome};
use replait_pool::{Environment, Pool, Timer};
use std::sync::Mutex;

fn every_fault() -> Sim {
    Sim::new().fault(Fault::SpawnFailure, true).fault(Fault::Point, true)
}

/// A search for the `soak` tests.
fn at_length(sim: Sim) -> Sim {
    sim.runs(200_000)
}

fn pool() -> Pool {
    Pool::builder().max_threads(2).build().expect("no thread is started yet")
}

/// A future that completes after `delay`, or as stopped if the timer cannot fire.
fn after(env: &Environment<'static>, delay: Duration) -> (Option<Timer>, Future<()>) {
    let event = Event::new();
    let future = event.future();
    (env.timer(move |_| event.set()).ok().filter(|timer| timer.set(delay).is_ok()), future)
}

/// Writes down each completion of the futures that it watches.
struct Ledger<T> {
    /// std's lock, so that the books order nothing in the run. The `Arc` is the simulator's, so a
    /// step that is never dropped is a leak.
    entries: Arc<Mutex<Vec<Vec<T>>>>,
}

impl<T: Clone + Send + 'static> Ledger<T> {
    fn new() -> Self {
        Self { entries: Arc::default() }
    }

    /// The entry's number, and a future of the same outcome.
    fn watch<V: Send + 'static, E: Send + 'static, X>(
        &self,
        future: Future<V, E, X>,
        describe: impl FnOnce(&Outcome<V, E>) -> T + Send + 'static,
    ) -> (usize, Future<V, E>) {
        let entries = self.entries.clone();
        let number = entries.lock().unwrap().len();
        entries.lock().unwrap().push(Vec::new());
        let watched = future.via(Inline).chain(move |outcome| {
            let entry = describe(&outcome);
            entries.lock().unwrap()[number].push(entry);
            Future::completed(outcome)
        });
        (number, watched)
    }

    /// Every entry, once it has checked that each future completed exactly once.
    fn close(self) -> Vec<T> {
        let entries = self.entries.lock().unwrap().clone();
        let counts: Vec<_> = entries.iter().map(Vec::len).collect();
        assert!(counts.iter().all(|&count| count == 1), "completions: {counts:?}");
        entries.concat()
    }
}

#[test]
fn a_majority_read_never_misses_a_write() {
    let sim = majority_read::OUTCOMES.into_iter().fold(every_fault(), Sim::must_reach);
    sim.runs(2_000).check(|| majority_read::write_then_read(2));
}

#[test]
fn a_read_of_one_replica_does() {
    let failure = every_fault().try_check(|| majority_read::write_then_read(1)).unwrap_err();
    assert!(failure.message().contains("stale read"), "{failure}");
}

#[test]
#[ignore = "soak"]
fn a_majority_read_at_length() {
    at_length(every_fault()).check(|| majority_read::write_then_read(2));
}
