//! Calls through which a program takes part in the search.

use crate::engine::{Fault, Run};
use std::panic::Location;

/// A named point where the simulator may inject a failure.
///
/// It is `true` only in a run with [`Fault::Point`] on, and then at the search's choice.
///
/// ```
/// fn save() -> Result<(), &'static str> {
///     if replait::fault("disk full") { Err("disk full") } else { Ok(()) }
/// }
/// assert_eq!(save(), Ok(()));
/// ```
#[track_caller]
pub fn fault(name: &'static str) -> bool {
    let site = Location::caller();
    Run::current().is_some_and(|run| run.fault(Fault::Point, name, site))
}

/// Tells the simulator that a run got here, for a search that must reach `label`.
pub fn reach(label: &'static str) {
    if let Some(run) = Run::current() {
        run.reach(label);
    }
}

/// One of `0..options`, at the search's choice. It is replayed, and shrinks to 0.
///
/// Outside a run it is 0.
///
/// ```
/// let action = ["push", "pop"][replait::choose(2)];
/// # assert_eq!(action, "push");
/// ```
///
/// # Panics
///
/// If `options` is 0, or more than `u32::MAX`.
#[track_caller]
pub fn choose(options: usize) -> usize {
    let site = Location::caller();
    let Ok(options @ 1..) = u32::try_from(options) else {
        panic!("`choose` needs from 1 to {} options, but got {options}", u32::MAX);
    };
    Run::current().map_or(0, |run| run.choose(options, site) as usize)
}

/// Ends this run, which then counts as neither a pass nor a failure.
///
/// # Panics
///
/// Outside a run.
#[track_caller]
pub fn discard() -> ! {
    Run::current().expect("`discard` was called outside a run").discard(Location::caller())
}
