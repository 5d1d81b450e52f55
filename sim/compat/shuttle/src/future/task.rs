use replait::adapters::{Token, current_thread};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Poll, Wake, Waker};

const NOBODY: usize = usize::MAX;

/// What a future's wakers share with the thread that polls it.
#[derive(Debug)]
pub struct Task {
    token: Token,
    thread: AtomicUsize,
    /// A task that wakes itself yields, which takes one step and lets the search see a busy wait.
    has_woken_itself: AtomicBool,
    is_stopped: AtomicBool,
    is_cancelled: AtomicBool,
    is_in_poll: AtomicBool,
    has_ended: AtomicBool,
}

impl Task {
    #[track_caller]
    pub fn new() -> Arc<Self> {
        replait_compat::thread::expect_run("a task");
        Arc::new(Self {
            token: Token::new(),
            thread: NOBODY.into(),
            has_woken_itself: false.into(),
            is_stopped: false.into(),
            is_cancelled: false.into(),
            is_in_poll: false.into(),
            has_ended: false.into(),
        })
    }

    /// Polls `future` on this thread until it is ready, unless the task is cancelled.
    #[track_caller]
    pub fn drive<F: Future>(self: &Arc<Self>, future: F) -> Option<F::Output> {
        self.thread.store(current_thread().unwrap_or(NOBODY), Relaxed);
        let (mut future, waker) = (pin!(future), Waker::from(self.clone()));
        while !self.is_cancelled.load(Relaxed) {
            if self.is_stopped.load(Relaxed) {
                self.token.take();
                continue;
            }
            self.is_in_poll.store(true, Relaxed);
            let poll = future.as_mut().poll(&mut Context::from_waker(&waker));
            self.is_in_poll.store(false, Relaxed);
            if self.is_stopped.load(Relaxed) {
                crate::execution::cancel_tasks_unless_in_poll();
            }
            if let Poll::Ready(output) = poll {
                self.has_ended.store(true, Relaxed);
                return Some(output);
            }
            if self.has_woken_itself.swap(false, Relaxed) {
                replait::thread::yield_now();
            } else {
                self.token.take();
            }
        }
        None
    }

    pub fn is_in_poll(&self) -> bool {
        self.is_in_poll.load(Relaxed)
    }

    /// Whether its future has been ready.
    pub fn has_ended(&self) -> bool {
        self.has_ended.load(Relaxed)
    }

    /// Lets no further poll begin.
    pub fn stop(&self) {
        self.is_stopped.store(true, Relaxed);
    }

    /// Ends the task before its next poll.
    #[track_caller]
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
        self.token.give_soon();
    }
}

impl Wake for Task {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    /// Never switches threads: code written for shuttle wakes while it holds std's locks.
    fn wake_by_ref(self: &Arc<Self>) {
        if current_thread() == Some(self.thread.load(Relaxed)) {
            self.has_woken_itself.store(true, Relaxed);
        } else {
            self.token.give_soon();
        }
    }
}
