//! Clocks and the result table that every benchmark shares.
//!
//! ```
//! use harness::{Clock, Table};
//! use std::hint::black_box;
//!
//! let mut table = Table::new("time per sum", &["ours", "theirs"]);
//! table.row("sum", || {
//!     let ours = &mut |n| _ = black_box((0..n).map(black_box).sum::<u64>());
//!     let theirs = &mut |n| _ = black_box((0..n).rev().map(black_box).sum::<u64>());
//!     Clock::Cpu.race([ours, theirs])
//! });
//! table.finish();
//! ```

mod arguments;
mod clock;
mod table;

pub use arguments::{alone, selected};
pub use clock::{Clock, median};
pub use table::{Cell, Table};
