//! Shared mutable memory whose accesses are checked for races.

mod borrows;
mod safe_cell;
mod unsafe_cell;

pub use safe_cell::Cell;
pub use unsafe_cell::{ConstPtr, MutPtr, UnsafeCell};
