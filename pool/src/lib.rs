//! A thread pool with work objects, timers, waits and cleanup groups: the model of the Windows
//! thread pool, where each of its undefined behaviours is a compile error or an [`Error`].
//!
//! ```
//! use replait_pool::Pool;
//! use std::sync::atomic::{AtomicUsize, Ordering};
//!
//! let pool = Pool::new();
//! let calls = AtomicUsize::new(0);
//! pool.scope(|env| {
//!     let work = env.work(|_| _ = calls.fetch_add(1, Ordering::Relaxed))?;
//!     (0..5).try_for_each(|_| work.submit())
//! })?;
//! assert_eq!(calls.into_inner(), 5);
//! pool.join()?;
//! # Ok::<(), replait_pool::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | run a closure once | [`Pool::post`] |
//! | choose its priority or group | [`Environment`] |
//! | run one callback many times | [`Work`] |
//! | run it at a time, or on a signal | [`Timer`], [`Wait`] |
//! | wait for or cancel many callbacks together | [`Group`], [`Pool::scope`] |
//! | get a result back on your own thread | [`Context`], [`Environment::request`] |

// Locks are taken in this order: event, clock, object, scheduler, then a group or a worker's queue.
// No user code, not even a destructor, runs under any of them. A tracing subscriber may: it is told
// of an expiry or a signal under the clock's lock.

mod builder;
mod clock;
mod context;
mod environment;
mod error;
mod event;
mod group;
mod inside;
mod object;
mod panic;
mod pool;
mod queue;
mod request;
mod ring;
mod scheduler;
mod task;
mod timer;
mod wait;
mod work;

pub use builder::Builder;
pub use context::{Context, WorkGuard};
pub use environment::Environment;
pub use error::Error;
pub use event::Event;
pub use group::Group;
pub use object::Call;
pub use pool::Pool;
pub use request::{Request, Unfinished};
pub use scheduler::{Priority, Wake};
pub use timer::{Schedule, Timer};
pub use wait::{Outcome, Wait};
pub use work::Work;

use panic::{Panic, catch, resume};
use replait::sync::{LockResult, PoisonError};

/// Ignores poison, which says nothing here: no user code runs under a lock.
#[inline]
fn unpoisoned<T>(result: LockResult<T>) -> T {
    result.unwrap_or_else(PoisonError::into_inner)
}
