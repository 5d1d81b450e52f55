//! Sample programs, shared by the tests and the benchmarks.
//!
//! A program reaches threads and atomics through `rt`, which the including module names. So one
//! source compiles for replait, loom and shuttle alike.

pub mod bugs;
pub mod held_out;
pub mod load;
pub mod proofs;

use super::rt;
