//! The memory model: weak atomics, data races and leaks.

mod oracle;
