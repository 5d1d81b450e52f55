//! The crate without the `sim` feature: std itself, and hooks that compile to nothing.

pub mod alloc;
pub mod cell;
pub mod hash;
pub mod trace;

pub use std::{hint, sync, thread, thread_local, time};

/// A named point where the simulator may inject a failure. Always `false` in this build.
#[inline(always)]
pub fn fault(_name: &'static str) -> bool {
    false
}

/// Tells the simulator that a run got here. Does nothing in this build.
#[inline(always)]
pub fn reach(_label: &'static str) {}
