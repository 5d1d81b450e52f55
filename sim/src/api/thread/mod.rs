//! [`std::thread`]. In a run, threads take turns on one OS thread, in the order the search picks.
//!
//! ```
//! let child = replait::thread::spawn(|| 2 + 2);
//! assert_eq!(child.join().unwrap(), 4);
//! ```

mod handle;
mod local;
mod park;
mod scoped;
mod spawn;

pub use handle::{Thread, ThreadId, current};
pub(crate) use local::run_main;
pub use local::{AccessError, LocalKey};
#[expect(deprecated)]
pub use park::{park, park_timeout, park_timeout_ms};
pub use scoped::{Scope, ScopedJoinHandle, scope};
pub(crate) use spawn::spawn_helper;
pub use spawn::{Builder, JoinHandle, spawn};
pub use std::thread::{Result, panicking};

use crate::engine::{Access, Action, Run};
use std::io;
use std::num::NonZero;
use std::panic::Location;
use std::time::Duration;

/// Offers to let other threads run.
#[track_caller]
pub fn yield_now() {
    static YIELD: Action = Action::new("yield", "", Access::Hint);
    match Run::current() {
        Some(run) => run.hint(&YIELD, Location::caller()),
        None => std::thread::yield_now(),
    }
}

/// Blocks for at least `duration`, which in a run is virtual.
#[track_caller]
pub fn sleep(duration: Duration) {
    match Run::current() {
        Some(run) => run.sleep_until(Location::caller(), run.deadline(duration)),
        None => std::thread::sleep(duration),
    }
}

/// [`sleep`], in milliseconds.
#[deprecated = "replaced by `sleep`"]
#[track_caller]
pub fn sleep_ms(ms: u32) {
    sleep(Duration::from_millis(ms.into()));
}

/// How many threads can run at once. In a run it is 2, so that a seed replays on any machine.
pub fn available_parallelism() -> io::Result<NonZero<usize>> {
    match Run::current() {
        Some(_) => Ok(const { NonZero::new(2).unwrap() }),
        None => std::thread::available_parallelism(),
    }
}
