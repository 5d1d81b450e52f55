//! As much of shuttle's engine as `shuttle-tokio` uses, for the stand-in for shuttle.

pub mod runtime;
pub mod thread_support;
