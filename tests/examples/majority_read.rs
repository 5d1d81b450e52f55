//! A register on three replicas. A write needs two of them and a read needs two, each before its
//! deadline, so a read never misses a write that succeeded. Reading one replica is not enough.
//!
//! Run it with `cargo run -p replait-tests --example majority_read`.

use replait::sync::Arc;
use replait::sync::atomic::{AtomicU32, Ordering};
use replait::time::Duration;
use replait::{Fault, Sim, fault, reach};
use replait_futures::{Event, FailPolicy, Failure, Future, Inline, Outcome, Strand};
use replait_futures::{try_run, when_any_with, when_some};
use replait_pool::Pool;

const DEADLINE: Duration = Duration::from_millis(100);

/// The ways in which a request can end.
pub const OUTCOMES: [&str; 4] = ["answered", "too many are down", "too late", "no threads"];

#[derive(Debug)]
enum Error {
    Down,
    TooLate,
}

struct Replica {
    /// It serves one request at a time.
    strand: Strand<Pool>,
    version: Arc<AtomicU32>,
}

impl Replica {
    /// Raises the version to at least `floor`, and replies with it.
    fn request(&self, floor: u32) -> Future<u32, Error> {
        let version = self.version.clone();
        let serve = move || {
            if fault("replica") {
                return Err(Error::Down);
            }
            // The strand orders these.
            let newest = version.load(Ordering::Relaxed).max(floor);
            version.store(newest, Ordering::Relaxed);
            Ok(newest)
        };
        try_run(self.strand.clone(), serve).via(Inline)
    }
}

/// Asks every replica, and gives the newest version among the first `quorum` replies.
fn ask(pool: &Pool, replicas: &[Replica], quorum: usize, floor: u32) -> Outcome<u32, Error> {
    let expired = Event::new();
    let deadline = expired.future().fallible().and_then(|()| Err(Error::TooLate));
    let timer = pool.env().timer(move |_| expired.set()).map_err(|_| Failure::Stopped)?;
    timer.set(DEADLINE).map_err(|_| Failure::Stopped)?;

    let replies = when_some(quorum, replicas.iter().map(|replica| replica.request(floor)));
    let newest = replies.then(|replies| replies.iter().fold(0, |most, reply| reply.1.max(most)));
    when_any_with(FailPolicy::None, [newest, deadline]).get()
}

/// Writes version 1 to a majority, and then reads from `read_quorum` replicas.
pub fn write_then_read(read_quorum: usize) {
    let pool = Pool::builder().max_threads(3).build().unwrap();
    let replica = |_| Replica { strand: Strand::new(pool.clone()), version: Arc::default() };
    let replicas = [(); 3].map(replica);

    let written = ask(&pool, &replicas, 2, 1);
    match ask(&pool, &replicas, read_quorum, 0) {
        Ok(version) => {
            assert!(written.is_err() || version == 1, "stale read");
            reach(OUTCOMES[0]);
        }
        Err(Failure::Error(Error::Down)) => reach(OUTCOMES[1]),
        Err(Failure::Error(Error::TooLate)) => reach(OUTCOMES[2]),
        Err(Failure::Stopped) => reach(OUTCOMES[3]),
        Err(Failure::Panic(panic)) => panic!("{}", panic.message()),
    }
    pool.join().unwrap();
}

fn main() {
    let sim = Sim::new().fault(Fault::Point, true).fault(Fault::SpawnFailure, true).runs(2_000);

    let failure = sim.try_check(|| write_then_read(1)).expect_err("one replica may be stale");
    println!("Reading one replica:\n\n{failure}\n");

    let summary = sim.check(|| write_then_read(2));
    println!("Reading a majority: no stale read in {} runs.", summary.runs());
    for outcome in OUTCOMES {
        println!("{:>8} {outcome}", summary.reached(outcome));
    }
}
