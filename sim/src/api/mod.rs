//! The crate with the `sim` feature: std's types, built on the engine's atomics, cells and gates.
//!
//! Each type holds its std twin and uses that outside a run. Generic code is compiled in the user's
//! crate, perhaps unoptimised, so it is kept thin and the steps are in functions that are not.

#[doc(hidden)]
pub mod adapters;
pub mod alloc;
pub mod cell;
mod chance;
pub mod hash;
pub mod hint;
#[cfg(feature = "os")]
pub(crate) mod os;
pub mod sync;
pub mod task;
pub mod thread;
pub mod time;
pub mod trace;

pub use chance::{choose, discard, fault, reach};
pub(crate) use thread::run_main;

use crate::engine::{GateRef, Run};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The current run, if it is the one that made `gate`.
fn run_of(gate: GateRef) -> Option<Run> {
    Run::current().filter(|run| run.gate_id(gate).is_some())
}

/// Like [`run_of`], for a `what` that cannot work anywhere else.
#[track_caller]
fn expect_run_of(gate: GateRef, what: &str) -> Run {
    match run_of(gate) {
        Some(run) => run,
        None => panic!("{what} that was made in a run cannot be used outside that run"),
    }
}

/// Locks bookkeeping that is never held over a step, and that a panic cannot leave half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
