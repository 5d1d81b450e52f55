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
pub mod trace;

pub use plain::*;
