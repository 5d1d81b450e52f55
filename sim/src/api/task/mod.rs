//! Runs futures on simulated threads, with virtual time. It needs the `sim` feature.
//!
//! Each task has a thread of its own, so tasks interleave at every step and not only where they
//! await. Waking a task happens before its next poll. Outside a run the threads are real.
//!
//! ```
//! use replait::task::{block_on, spawn};
//!
//! let task = spawn(async { 2 + 2 });
//! assert_eq!(block_on(task).unwrap(), 4);
//! ```

mod signal;
mod spawn;
mod timer;

pub use spawn::{JoinError, JoinHandle, spawn};
pub use timer::{Elapsed, Sleep, sleep, timeout};

use signal::Signal;
use std::future::{IntoFuture, poll_fn};
use std::pin::pin;
use std::task::Poll;

/// Polls `future` on this thread until it is done. In a run, a lost wake-up is a deadlock.
#[track_caller]
pub fn block_on<F: IntoFuture>(future: F) -> F::Output {
    Signal::new().drive(pin!(future.into_future())).expect("nobody else can stop the signal")
}

/// Lets other tasks run, by being pending once.
pub async fn yield_now() {
    let mut has_yielded = false;
    poll_fn(|context| {
        if std::mem::replace(&mut has_yielded, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}
