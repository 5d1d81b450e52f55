//! [`std::hint`], with a [`spin_loop`] that the simulator sees.

use crate::engine::{Access, Action, Run};
use std::panic::Location;

pub use std::hint::*;

/// Says that this thread is busy-waiting. In a run, it lets other threads go first.
#[track_caller]
pub fn spin_loop() {
    static SPIN: Action = Action::new("spin", "", Access::Hint);
    match Run::current() {
        Some(run) => run.hint(&SPIN, Location::caller()),
        None => std::hint::spin_loop(),
    }
}
