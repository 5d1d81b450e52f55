//! Compiles every Rust sample in the manual as a doctest.

#[cfg(doctest)]
#[doc = include_str!("../../docs/pool.md")]
struct Pool;

#[cfg(doctest)]
#[doc = include_str!("../../docs/futures.md")]
struct Futures;

#[cfg(doctest)]
#[doc = include_str!("../../docs/reports.md")]
struct Reports;

#[cfg(doctest)]
#[doc = include_str!("../../docs/inputs.md")]
struct Inputs;

#[cfg(doctest)]
#[doc = include_str!("../../docs/std.md")]
struct Std;

#[cfg(doctest)]
#[doc = include_str!("../../docs/faults.md")]
struct Faults;

#[cfg(doctest)]
#[doc = include_str!("../../docs/async.md")]
struct Async;
