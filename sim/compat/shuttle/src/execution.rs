//! What shuttle keeps for one run: its settings, and who keeps it going.
//!
//! A run ends once all threads have, and all tasks whose handles are held. Those are *attached*.
//! The tasks that are left are then cancelled, and unwound if they are stuck in a poll.

use crate::future::Task;
use replait::thread::Builder;
use std::cell::RefCell;
use std::sync::Arc;

/// How long the polls that are under way at the end of a run may go on.
const LAST_STEPS: u32 = 2_000;

/// Where a run's random numbers start from.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Randomness {
    /// A seed that the search picks.
    #[default]
    Chosen,
    /// The same seed in every run, since a proof would try them all.
    Fixed,
}

#[derive(Default)]
struct Execution {
    max_steps: u64,
    randomness: Randomness,
    has_threads: bool,
    attached: usize,
    /// Whether nothing has been attached, at some time.
    is_over: bool,
    tasks: Vec<Arc<Task>>,
}

std::thread_local! {
    /// The latest run on this OS thread.
    static EXECUTION: RefCell<Execution> = RefCell::default();
}

/// Runs `body` as the main thread, and returns whether it started another.
pub fn run(max_steps: u64, randomness: Randomness, body: &dyn Fn()) -> bool {
    EXECUTION.set(Execution { max_steps, randomness, ..Execution::default() });
    crate::current::begin_run();
    let attachment = Attachment::new();
    body();
    drop(attachment);
    EXECUTION.with_borrow(|execution| execution.has_threads)
}

pub fn randomness() -> Randomness {
    EXECUTION.with_borrow(|execution| execution.randomness)
}

pub fn max_steps() -> u64 {
    EXECUTION.with_borrow(|execution| execution.max_steps)
}

/// The settings of a thread that is about to start.
pub fn new_thread() -> Builder {
    EXECUTION.with_borrow_mut(|execution| execution.has_threads = true);
    Builder::new()
}

pub fn add_task(task: Arc<Task>) {
    EXECUTION.with_borrow_mut(|execution| execution.tasks.push(task));
}

/// Keeps the run going until it is dropped.
#[derive(Debug)]
pub struct Attachment(());

impl Attachment {
    pub fn new() -> Self {
        EXECUTION.with_borrow_mut(|execution| execution.attached += 1);
        Self(())
    }
}

impl Drop for Attachment {
    fn drop(&mut self) {
        let cuts_short = |it: &Execution| {
            it.attached == 1 && !it.is_over && it.tasks.iter().any(|it| !it.has_ended())
        };
        // Or else a task that was started by the last step would never be polled.
        if EXECUTION.try_with(|execution| cuts_short(&execution.borrow())) == Ok(true) {
            replait::thread::yield_now();
        }
        let left = EXECUTION.try_with(|execution| {
            let execution = &mut *execution.borrow_mut();
            execution.attached = execution.attached.saturating_sub(1);
            execution.is_over |= execution.attached == 0;
            if execution.attached == 0 { std::mem::take(&mut execution.tasks) } else { Vec::new() }
        });
        for task in left.into_iter().flatten() {
            if task.is_in_poll() {
                replait::adapters::wind_up(LAST_STEPS);
            }
            task.cancel();
        }
    }
}
