//! Correct programs, for exhaustive search.

#![allow(clippy::undocumented_unsafe_blocks, reason = "each `Sync` impl gives the argument")]

mod independent_readers;
mod mutex_counter;
mod oneshot;
mod spinlock;
mod spsc_ring;
mod treiber_stack;

use super::rt;

/// Each program with two or three threads.
pub const SMALL: &[(&str, fn())] = &[
    ("independent_readers", independent_readers::run::<2>),
    ("mutex_counter", mutex_counter::run::<2>),
    ("oneshot", oneshot::run::<2>),
    ("spinlock", spinlock::run::<1, 3>),
    ("spsc_ring", spsc_ring::run::<1>),
    ("treiber_stack", treiber_stack::run::<1>),
];

/// Each program with four threads.
pub const LARGE: &[(&str, fn())] = &[
    ("independent_readers_4", independent_readers::run::<3>),
    ("mutex_counter_4", mutex_counter::run::<3>),
    ("oneshot_4", oneshot::run::<3>),
    ("spinlock_4", spinlock::run::<3, 2>),
    ("spsc_ring_4", spsc_ring::run::<3>),
    ("treiber_one_popper_4", treiber_stack::run_with_one_popper),
    ("treiber_stack_4", treiber_stack::run::<3>),
];
