use super::Signal;
use crate::api::lock;
use crate::engine::panic_message;
use crate::sync::Mutex;
use crate::thread;
use crate::trace::{self, Label};
use std::any::Any;
use std::fmt;
use std::pin::{Pin, pin};
use std::sync::{Arc, PoisonError};
use std::task::{Context, Poll, Waker};

/// Starts a task that runs `future`. Traces call it `task#1`, and so on.
///
/// A panic in it goes to whoever awaits the handle, and fails the run if nobody does. A run ends only
/// when its tasks have, so abort one that would wait for ever.
#[track_caller]
pub fn spawn<F>(future: F) -> JoinHandle<F::Output>
where
    F: Future + Send + 'static,
    F::Output: Send + 'static,
{
    let (signal, end) = (Signal::new(), Arc::new(Mutex::new(End::Awaited(None))));
    let (theirs, announcement) = (signal.clone(), Announcement(end.clone()));
    let thread = thread::spawn_helper(Label::new("task").to_string(), move || {
        let _announcement = announcement;
        let future = pin!(future);
        if theirs.is_stopped() { None } else { theirs.drive(future) }
    });
    JoinHandle { thread: Some(thread), signal, end }
}

enum End {
    Awaited(Option<Waker>),
    Reached,
}

/// Wakes whoever awaits the task, however that ends.
struct Announcement(Arc<Mutex<End>>);

impl Drop for Announcement {
    fn drop(&mut self) {
        let folded = trace::internal();
        let mut end = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let awaited = std::mem::replace(&mut *end, End::Reached);
        drop((end, folded));
        if let End::Awaited(Some(waker)) = awaited {
            waker.wake();
        }
    }
}

/// A future for a task's output. Dropping it detaches the task.
pub struct JoinHandle<T> {
    thread: Option<thread::JoinHandle<Option<T>>>,
    signal: Arc<Signal>,
    end: Arc<Mutex<End>>,
}

impl<T> JoinHandle<T> {
    /// Has the task dropped in place of its next poll. One that finishes first keeps its output.
    #[track_caller]
    pub fn abort(&self) {
        self.signal.stop();
    }

    /// Whether the task has ended.
    pub fn is_finished(&self) -> bool {
        let _folded = trace::internal();
        matches!(*self.end.lock().unwrap_or_else(PoisonError::into_inner), End::Reached)
    }
}

impl<T> Future for JoinHandle<T> {
    type Output = Result<T, JoinError>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let _folded = trace::internal();
        if let End::Awaited(waker) = &mut *self.end.lock().unwrap_or_else(PoisonError::into_inner) {
            *waker = Some(context.waker().clone());
            return Poll::Pending;
        }
        Poll::Ready(match self.thread.take().expect("polled after it was ready").join() {
            Ok(output) => output.ok_or(JoinError(None)),
            Err(payload) => Err(JoinError(Some(payload.into()))),
        })
    }
}

impl<T> fmt::Debug for JoinHandle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JoinHandle").finish_non_exhaustive()
    }
}

/// A task was aborted, or panicked.
pub struct JoinError(
    /// The lock only makes this `Sync`.
    Option<std::sync::Mutex<Box<dyn Any + Send>>>,
);

impl JoinError {
    /// Whether the task was aborted.
    pub fn is_cancelled(&self) -> bool {
        self.0.is_none()
    }

    /// The payload, if the task panicked.
    pub fn into_panic(self) -> Option<Box<dyn Any + Send>> {
        self.0.map(|payload| payload.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}

impl fmt::Debug for JoinError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(payload) => {
                f.debug_tuple("Panicked").field(&panic_message(&**lock(payload))).finish()
            }
            None => f.write_str("Cancelled"),
        }
    }
}

impl fmt::Display for JoinError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_cancelled() { "the task was aborted" } else { "the task panicked" })
    }
}

impl std::error::Error for JoinError {}
