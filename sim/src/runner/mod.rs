//! From a test's closure to its [`Summary`] or its failure.

#[cfg(unix)]
mod crash;
mod distinct;
mod entry;
mod host;
mod plan;
mod proving;
mod repeats;
mod sampling;
mod settings;
mod summary;
mod watchdog;

pub use entry::check;
pub use proving::prove;
pub use settings::Sim;
pub use summary::Summary;

pub(crate) use host::with_engine;
pub(crate) use plan::Plan;
pub(crate) use sampling::{DEFAULT_RUNS, DEFAULT_STEPS};
pub(crate) use summary::Tally;

use std::io::Write;

/// Prints a line at once. The test harness would hold back that of `eprintln!`.
fn say(message: std::fmt::Arguments<'_>) {
    let _ = std::io::stderr().write_all(format!("replait: {message}\n").as_bytes());
}
