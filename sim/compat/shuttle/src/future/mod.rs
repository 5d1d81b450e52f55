//! Futures. Each task is a thread of the run.

pub mod batch_semaphore;
mod join;
mod task;

pub use join::{AbortHandle, JoinError, JoinHandle, spawn_local};
pub(crate) use task::Task;

use std::task::Poll;

/// Starts a task that polls `future`.
#[track_caller]
pub fn spawn<F>(future: F) -> JoinHandle<F::Output>
where
    F: Future + Send + 'static,
    F::Output: Send + 'static,
{
    spawn_local(future)
}

/// Polls `future` on this thread until it is ready.
#[track_caller]
pub fn block_on<F: Future>(future: F) -> F::Output {
    Task::new().drive(future).expect("nobody else has the task to cancel it")
}

/// Lets other tasks run.
pub async fn yield_now() {
    let mut has_yielded = false;
    std::future::poll_fn(move |context| {
        if std::mem::replace(&mut has_yielded, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}
