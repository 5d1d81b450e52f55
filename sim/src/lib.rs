//! Deterministic concurrency testing.
//!
//! Write concurrent code against [`thread`], [`sync`], [`time`] and [`hint`], which have std's names
//! and signatures. By default they *are* std's, at no cost. Turn on the `sim` feature in
//! `[dev-dependencies]`, and a test can run that code under the simulator:
//!
//! ```
//! use replait::sync::atomic::{AtomicU32, Ordering::Relaxed};
//! use replait::thread;
//!
//! # #[cfg(feature = "sim")]
//! replait::check(|| {
//!     let count = AtomicU32::new(0);
//!     thread::scope(|scope| {
//!         scope.spawn(|| count.fetch_add(1, Relaxed));
//!         count.fetch_add(1, Relaxed);
//!     });
//!     assert_eq!(count.load(Relaxed), 2);
//! });
//! ```
//!
//! `check` samples schedules, stale reads and faults, `prove` tries them all, and `Sim` holds the
//! settings of both. A failure is shrunk, and printed as a trace with a `SEED` that replays it.
//! Outside a run every type behaves as std's, so ordinary tests work in the same build.
//!
//! | Feature | Adds |
//! |---|---|
//! | `sim` | The simulator, and `task`, an executor for testing futures |
//! | `os` | `os`, with a futex and a wake-up pipe |

#[cfg(feature = "sim")]
mod api;
#[cfg(feature = "sim")]
mod engine;
#[cfg(feature = "sim")]
mod host;
#[cfg(feature = "sim")]
mod memory;
#[cfg(feature = "os")]
pub mod os;
#[cfg(not(feature = "sim"))]
mod plain;
#[cfg(feature = "sim")]
mod prove;
#[cfg(feature = "sim")]
mod report;
#[cfg(feature = "sim")]
mod runner;
#[cfg(feature = "sim")]
mod search;
#[cfg(feature = "sim")]
mod shrink;
#[cfg(feature = "sim")]
mod terms;

#[cfg(not(feature = "sim"))]
pub use plain::*;
#[cfg(feature = "sim")]
pub use {
    api::{
        adapters, alloc, cell, choose, discard, fault, hash, hint, reach, sync, task, thread, time,
        trace,
    },
    engine::Fault,
    report::{Failure, FailureKind, Trace},
    runner::{Sim, Summary, check, check_with, prove},
    search::Strategy,
};
