//! One thread that reports on long searches, and on runs that are stuck outside the simulator.
//!
//! The counters here only decide what is printed and order no other memory, hence `Relaxed`.

use super::say;
use crate::engine::Pulse;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, LazyLock, Weak};
use std::thread;
use std::time::Duration;

/// After so many seconds, a search is long and a silent run is stuck.
const PATIENCE: u64 = 5;

static WATCHDOG: LazyLock<Sender<Weak<Post>>> = LazyLock::new(|| {
    let (sender, posts) = mpsc::channel();
    // Searches work without it.
    let _ = thread::Builder::new().name("replait watchdog".into()).spawn(|| patrol(posts));
    sender
});

/// What one OS thread's engine is doing.
pub struct Post {
    /// The OS thread's name, which under `cargo test` is the test's.
    pub name: String,
    pulse: Arc<Pulse>,
    /// Odd while the engine is lent out.
    shift: AtomicU64,
    earlier_runs: AtomicU64,
}

impl Post {
    pub fn watched(pulse: Arc<Pulse>) -> Arc<Self> {
        let name = thread::current().name().unwrap_or("a search").into();
        let post = Arc::new(Self { name, pulse, shift: 0.into(), earlier_runs: 0.into() });
        let _ = WATCHDOG.send(Arc::downgrade(&post));
        post
    }

    pub fn change_shift(&self) {
        self.earlier_runs.store(self.pulse.runs.load(Relaxed), Relaxed);
        self.shift.store(self.shift.load(Relaxed) + 1, Relaxed);
    }

    /// How many runs have begun in this shift.
    pub fn runs(&self) -> u64 {
        self.pulse.runs.load(Relaxed).saturating_sub(self.earlier_runs.load(Relaxed))
    }
}

#[derive(Default)]
struct Watch {
    post: Weak<Post>,
    shift: u64,
    /// The run and its step, when last seen.
    position: (u64, u32),
    seconds: u64,
    silent_seconds: u64,
}

fn patrol(posts: Receiver<Weak<Post>>) {
    let mut watches = Vec::new();
    loop {
        thread::sleep(Duration::from_secs(1));
        watches.extend(posts.try_iter().map(|post| Watch { post, ..Watch::default() }));
        watches.retain_mut(|watch| watch.post.upgrade().map(|post| watch.look(&post)).is_some());
    }
}

impl Watch {
    fn look(&mut self, post: &Post) {
        let (name, run, shift) = (&post.name, post.runs(), post.shift.load(Relaxed));
        let position = (run, post.pulse.steps.load(Relaxed));
        let goes_on = shift == self.shift && shift % 2 == 1;
        self.seconds = if goes_on { self.seconds + 1 } else { 0 };
        let is_silent = goes_on && position == self.position;
        self.silent_seconds = if is_silent { self.silent_seconds + 1 } else { 0 };
        (self.shift, self.position) = (shift, position);
        if self.silent_seconds == PATIENCE {
            say(format_args!(
                "{name} has been stuck in run {run} for {PATIENCE} s. It is probably blocked on \
                 something real: a std lock or channel, a real thread, a real sleep, or I/O.\n\
                 All simulated threads share one OS thread, so while one blocks like that, no \
                 other can release it. Use replait::sync and replait::thread in its place."
            ));
        } else if !is_silent && is_time_for_progress(self.seconds) {
            say(format_args!("{name} is at run {run} after {} s", self.seconds));
        }
    }
}

/// Often at first, and then once a minute.
fn is_time_for_progress(seconds: u64) -> bool {
    let interval = if seconds < 30 { PATIENCE } else { 60 };
    seconds > 0 && seconds.is_multiple_of(interval)
}
