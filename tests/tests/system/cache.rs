//! A cache that a strand guards, and whose misses are computed on the pool.

use crate::{Ledger, at_length, every_fault, pool};
use replait::cell::UnsafeCell;
use replait::sync::Arc;
use replait::{FailureKind, fault, reach};
use replait_futures::{Executor, Failure, Future, Inline, Shared, Strand, join, try_run};
use replait_pool::Pool;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};

type Error = &'static str;

#[derive(Default)]
struct Table {
    entries: UnsafeCell<BTreeMap<usize, Shared<usize, Error>>>,
    /// std's atomics, which order nothing in the run.
    computed: [AtomicU32; 2],
}

// SAFETY: the simulator checks each access to `entries`.
unsafe impl Sync for Table {}

#[derive(Clone)]
struct Cache<X> {
    table: Arc<Table>,
    guard: X,
    pool: Pool,
}

impl<X: Executor + Clone + Send + 'static> Cache<X> {
    fn get(self, key: usize) -> Future<usize, Error> {
        let Self { table, guard, pool } = self;
        let look_up = move || {
            // SAFETY: the guard is meant to make this the only access.
            table.entries.with_mut(|entries| unsafe {
                // An `Entry` held across a step would let the race corrupt the map for real.
                if let Some(entry) = (*entries).get(&key).cloned() {
                    reach(if entry.is_ready() { "hit" } else { "joined a miss" });
                    return entry;
                }
                let entry = compute(pool, table.clone(), key).share();
                let copy = entry.clone();
                (*entries).insert(key, copy);
                entry
            })
        };
        try_run(guard, look_up).via(Inline)
    }
}

fn compute(pool: Pool, table: Arc<Table>, key: usize) -> Future<usize, Error, Pool> {
    try_run(pool, move || {
        table.computed[key].fetch_add(1, Ordering::SeqCst);
        if fault("backend") { Err("backend is down") } else { Ok(key + 100) }
    })
}

fn clients<X: Executor + Clone + Send + 'static>(guard: fn(Pool) -> X) {
    const KEYS: [usize; 4] = [0, 1, 0, 0];
    let (pool, table, ledger) = (pool(), Arc::new(Table::default()), Ledger::new());
    let cache = Cache { table: table.clone(), guard: guard(pool.clone()), pool: pool.clone() };
    let replies = KEYS.map(|key| {
        let cache = cache.clone();
        ledger.watch(try_run(pool.clone(), move || cache.get(key)), Clone::clone).1
    });
    join(replies).get().unwrap();
    pool.join().unwrap();

    let mut answers = BTreeMap::new();
    for (key, reply) in KEYS.into_iter().zip(ledger.close()) {
        match &reply {
            Ok(value) => assert_eq!(*value, key + 100),
            Err(Failure::Error(_)) => reach("backend failed"),
            Err(Failure::Panic(panic)) => panic!("{}", panic.message()),
            Err(Failure::Stopped) => {
                reach("refused");
                continue;
            }
        }
        assert_eq!(answers.entry(key).or_insert(reply.clone()), &reply);
        assert_eq!(table.computed[key].load(Ordering::SeqCst), 1);
    }
}

#[test]
fn each_key_is_computed_once() {
    let cases = ["hit", "joined a miss", "backend failed", "refused"];
    let sim = cases.into_iter().fold(every_fault(), replait::Sim::must_reach);
    sim.runs(2_000).check(|| clients(Strand::new));
}

#[test]
fn without_the_strand_it_races() {
    let failure = every_fault().try_check(|| clients(|pool| pool)).unwrap_err();
    assert_eq!(failure.kind(), FailureKind::Race, "{failure}");
}

#[test]
#[ignore = "soak"]
fn each_key_is_computed_once_at_length() {
    at_length(every_fault()).check(|| clients(Strand::new));
}
