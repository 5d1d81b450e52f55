use super::Task;
use crate::current;
use crate::execution::{self, Attachment};
use crate::sync::guarded::lock;
use replait::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

/// What a task's handles share with its thread.
#[derive(Debug)]
struct Shared {
    task: Arc<Task>,
    /// These two are replait's, so that the search sees who comes first.
    is_aborted: AtomicBool,
    is_finished: AtomicBool,
    /// Held until the task ends or its handle is dropped.
    attachment: Mutex<Option<Attachment>>,
    joiner: Mutex<Option<Waker>>,
}

fn take<T>(place: &Mutex<Option<T>>) -> Option<T> {
    lock(place).take()
}

/// Starts a task that polls `future`, which need not be `Send`.
#[track_caller]
pub fn spawn_local<F: Future + 'static>(future: F) -> JoinHandle<F::Output> {
    let shared = Arc::new(Shared {
        task: Task::new(),
        is_aborted: AtomicBool::new(false),
        is_finished: AtomicBool::new(false),
        attachment: Mutex::new(Some(Attachment::new())),
        joiner: Mutex::default(),
    });
    execution::add_task(shared.task.clone());
    let handle = JoinHandle { abort: AbortHandle(shared.clone()), output: Arc::default() };
    let place = handle.output.clone();
    let main = move || {
        let is_aborted = shared.is_aborted.load(SeqCst);
        let output = (!is_aborted).then_some(future).and_then(|future| shared.task.drive(future));
        *lock(&place) = output;
        drop(place);
        shared.is_finished.store(true, SeqCst);
        execution::end_thread();
        take(&shared.joiner).into_iter().for_each(Waker::wake);
        take(&shared.attachment);
    };
    let thread = replait_compat::thread::spawn(execution::new_thread(), main);
    current::adopt(thread.expect("failed to spawn a task").thread());
    handle
}

/// The right to cancel a task.
#[derive(Clone, Debug)]
pub struct AbortHandle(Arc<Shared>);

impl AbortHandle {
    /// Ends the task before its next poll.
    #[track_caller]
    pub fn abort(&self) {
        self.0.is_aborted.store(true, SeqCst);
        self.0.task.cancel();
    }

    /// Whether the task has ended.
    #[track_caller]
    pub fn is_finished(&self) -> bool {
        self.0.is_finished.load(SeqCst)
    }
}

/// A future of a task's output. Once it is dropped, the run no longer waits for the task.
#[derive(Debug)]
pub struct JoinHandle<T> {
    abort: AbortHandle,
    output: Arc<Mutex<Option<T>>>,
}

impl<T> JoinHandle<T> {
    /// Ends the task before its next poll.
    #[track_caller]
    pub fn abort(&self) {
        self.abort.abort();
    }

    /// Whether the task has ended.
    #[track_caller]
    pub fn is_finished(&self) -> bool {
        self.abort.is_finished()
    }

    /// A handle that can only cancel.
    pub fn abort_handle(&self) -> AbortHandle {
        self.abort.clone()
    }
}

impl<T> Future for JoinHandle<T> {
    type Output = Result<T, JoinError>;

    #[track_caller]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let waker = context.waker().clone();
        if self.is_finished() {
            return Poll::Ready(take(&self.output).ok_or(JoinError::Cancelled));
        }
        // No step has come between the test and this.
        let _earlier = lock(&self.abort.0.joiner).replace(waker);
        Poll::Pending
    }
}

impl<T> Drop for JoinHandle<T> {
    fn drop(&mut self) {
        take(&self.abort.0.attachment);
    }
}

/// Why a task has no output.
#[derive(Debug)]
pub enum JoinError {
    /// It was aborted.
    Cancelled,
}

impl fmt::Display for JoinError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("task was cancelled")
    }
}

impl std::error::Error for JoinError {}
