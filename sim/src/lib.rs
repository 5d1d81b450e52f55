//! Deterministic concurrency testing.

#[cfg(feature = "sim")]
mod api;
#[cfg(feature = "sim")]
mod engine;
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
    runner::{Sim, Summary, check, prove},
    search::Strategy,
    shrink::check_with,
};
