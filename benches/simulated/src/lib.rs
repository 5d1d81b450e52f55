//! The corpus, compiled once for each back end, and the race to its bugs.

#![allow(clippy::duplicate_mod, reason = "each copy names another `rt`")]

pub mod first_failure;
pub mod on_loom;
pub mod on_replait;
pub mod on_shuttle;
