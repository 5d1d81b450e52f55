//! Deterministic concurrency testing.

pub mod alloc;
#[cfg(feature = "os")]
pub mod os;
mod plain;
pub mod trace;

pub use plain::*;
