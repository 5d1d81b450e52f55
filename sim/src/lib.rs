//! Deterministic concurrency testing.

pub mod alloc;
#[cfg(feature = "sim")]
#[allow(dead_code, unused_imports)]
mod engine;
#[cfg(feature = "sim")]
#[allow(dead_code)]
mod memory;
#[cfg(feature = "os")]
pub mod os;
mod plain;
#[cfg(feature = "sim")]
mod prove;
#[cfg(feature = "sim")]
mod report;
#[cfg(feature = "sim")]
#[allow(dead_code)]
mod runner;
#[cfg(feature = "sim")]
#[allow(dead_code)]
mod search;
#[cfg(feature = "sim")]
mod shrink;
pub mod trace;
#[cfg(feature = "sim")]
mod api {
    pub fn run_main(body: &dyn Fn()) {
        body();
    }
}

pub use plain::*;
#[cfg(feature = "sim")]
pub use {
    engine::Fault,
    report::{Failure, FailureKind, Trace},
    runner::{Sim, Summary, check, prove},
    search::Strategy,
    shrink::check_with,
};
