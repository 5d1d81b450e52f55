//! The memory model: weak atomics, data races and leaks.

mod allocations;
mod leaks;
mod oracle;
mod ordering;
mod reports;
mod sampling;
