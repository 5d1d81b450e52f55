use replait::adapters::Token;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// Lets one thread wait until another says so. A notification that comes first is kept.
#[derive(Debug)]
pub struct Notify {
    token: Token,
    has_woken_spuriously: AtomicBool,
    is_awaited: AtomicBool,
}

impl Notify {
    /// Nothing has been notified yet.
    #[track_caller]
    pub fn new() -> Self {
        replait_compat::thread::expect_run("a `Notify`");
        Self { token: Token::new(), has_woken_spuriously: false.into(), is_awaited: false.into() }
    }

    /// Ends the current wait, or else the next.
    #[track_caller]
    pub fn notify(&self) {
        self.token.give();
    }

    /// Waits for a notification. One wait in this value's life may end without one.
    ///
    /// # Panics
    ///
    /// If another thread is waiting.
    #[track_caller]
    pub fn wait(&self) {
        if !self.has_woken_spuriously.load(SeqCst) && replait::choose(2) == 1 {
            self.has_woken_spuriously.store(true, SeqCst);
            return replait::thread::yield_now();
        }
        assert!(!self.is_awaited.swap(true, SeqCst), "two threads wait on one `Notify`");
        self.token.take();
        self.is_awaited.store(false, SeqCst);
    }
}

impl Default for Notify {
    #[track_caller]
    fn default() -> Self {
        Self::new()
    }
}
