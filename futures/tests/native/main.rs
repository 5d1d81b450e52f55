//! The futures on real threads, outside the simulator.

mod allocations;
mod combinators;
mod depth;
mod executors;
mod runtimes;
mod sharing;
mod steps;
mod tasks;
mod threads;
mod waits;

use replait_futures::{Future, Promise, contract};
use std::sync::{Arc, Mutex};

type Error = &'static str;
type Input = Future<u32, Error>;

fn pair() -> (Promise<u32, Error>, Input) {
    contract()
}

fn pairs(count: usize) -> (Vec<Promise<u32, Error>>, Vec<Input>) {
    (0..count).map(|_| pair()).unzip()
}

/// What happened, in order.
#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<&'static str>>>);

impl Log {
    fn push(&self, entry: &'static str) {
        self.0.lock().unwrap().push(entry);
    }

    /// A closure that logs `entry` when it is called.
    fn writer(&self, entry: &'static str) -> impl FnOnce() + Send + Sync + use<> {
        let log = self.clone();
        move || log.push(entry)
    }

    /// A value that logs `entry` when it is dropped.
    fn witness(&self, entry: &'static str) -> Witness {
        Witness(self.clone(), entry)
    }

    fn take(&self) -> Vec<&'static str> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

struct Witness(Log, &'static str);

impl Drop for Witness {
    fn drop(&mut self) {
        self.0.push(self.1);
    }
}

/// Panics when it is dropped.
struct Bomb;

impl Drop for Bomb {
    fn drop(&mut self) {
        panic!("bomb");
    }
}
