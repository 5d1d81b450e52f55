use replait::adapters::{Token, current_thread};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::task::{Context, Poll, Wake, Waker};

const NOBODY: usize = usize::MAX;

/// What a future's wakers share with the thread that polls it.
#[derive(Debug)]
pub struct Task {
    token: Token,
    thread: AtomicUsize,
    /// A task that wakes itself yields, which takes one step and lets the search see a busy wait.
    has_woken_itself: AtomicBool,
    is_cancelled: AtomicBool,
}

impl Task {
    #[track_caller]
    pub fn new() -> Arc<Self> {
        replait_compat::thread::expect_run("a task");
        Arc::new(Self {
            token: Token::new(),
            thread: NOBODY.into(),
            has_woken_itself: false.into(),
            is_cancelled: false.into(),
        })
    }

    /// Polls `future` on this thread until it is ready, unless the task is cancelled.
    #[track_caller]
    pub fn drive<F: Future>(self: &Arc<Self>, future: F) -> Option<F::Output> {
        self.thread.store(current_thread().unwrap_or(NOBODY), SeqCst);
        let (mut future, waker) = (pin!(future), Waker::from(self.clone()));
        while !self.is_cancelled.load(SeqCst) {
            if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
                return Some(output);
            }
            if self.has_woken_itself.swap(false, SeqCst) {
                replait::thread::yield_now();
            } else {
                self.token.take();
            }
        }
        None
    }

    /// Ends the task before its next poll.
    #[track_caller]
    pub fn cancel(&self) {
        self.is_cancelled.store(true, SeqCst);
        self.token.give_soon();
    }
}

impl Wake for Task {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    /// Never switches threads: code written for shuttle wakes while it holds std's locks.
    fn wake_by_ref(self: &Arc<Self>) {
        if current_thread() == Some(self.thread.load(SeqCst)) {
            self.has_woken_itself.store(true, SeqCst);
        } else {
            self.token.give_soon();
        }
    }
}
