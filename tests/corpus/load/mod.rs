//! Correct programs, for measuring runs per second.

mod atomic_counter;
mod long_run;
mod mutex_counter;
mod spawn_join_100;
mod thread_pool;
mod tiny;

use super::rt;

/// Every program, by name.
pub const ALL: &[(&str, fn())] = &[
    ("atomic_counter", atomic_counter::run),
    ("long_run", long_run::run),
    ("mutex_counter", mutex_counter::run),
    ("spawn_join_100", spawn_join_100::run),
    ("thread_pool", thread_pool::run),
    ("tiny", tiny::run),
];
