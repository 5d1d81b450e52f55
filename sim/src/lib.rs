//! Deterministic concurrency testing.

pub mod alloc;
mod plain;
pub mod trace;

pub use plain::*;
