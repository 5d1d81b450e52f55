//! What shuttle keeps for one run: its settings, and who keeps it going.
//!
//! A run ends once all threads have, and all tasks whose handles are held. Those are *attached*.
//! The tasks that are left are then polled no more. They are dropped once no poll is under way, since
//! under shuttle none sees their destructors. If a poll does not return, all are unwound.

use crate::MaxSteps;
use crate::future::Task;
use replait::adapters;
use replait::thread::Builder;
use std::cell::RefCell;
use std::sync::Arc;

/// How long the polls that are under way at the end of a run may go on.
const LAST_STEPS: u32 = 2_000;
/// Any odd number with well-spread bits.
const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;

/// Where a run's random numbers start from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Randomness {
    /// A seed that the search picks.
    #[default]
    Chosen,
    /// The same seed in every run, since a proof would try them all.
    Fixed,
    /// Nowhere: drawing one fails the test.
    Refused,
}

#[derive(Default)]
struct Execution {
    /// The limit on steps of a run with no other thread, and of one with.
    max_steps: [u64; 2],
    /// The step from which they count.
    counts_from: u32,
    randomness: Randomness,
    /// A hash of the steps at which random numbers were drawn.
    draws: u64,
    has_threads: bool,
    attached: usize,
    /// Whether nothing has been attached, at some time.
    is_over: bool,
    tasks: Vec<Arc<Task>>,
    /// For each thread or task, whether it has ended.
    ended: Vec<bool>,
}

std::thread_local! {
    /// The latest run on this OS thread.
    static EXECUTION: RefCell<Execution> = RefCell::default();
}

/// Runs `body` as the main thread, and returns whether it started another.
pub fn run(max_steps: MaxSteps, randomness: Randomness, body: &dyn Fn()) -> bool {
    let max_steps = [max_steps.in_replaits_steps(), max_steps.among_threads()];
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

pub fn note_draw() {
    EXECUTION.with_borrow_mut(|execution| {
        let step = u64::from(adapters::steps()) + 1;
        execution.draws = (execution.draws.rotate_left(23) ^ step).wrapping_mul(MIXER);
    });
}

/// Tells whether the latest run drew random numbers at the same steps as another.
pub fn draws() -> u64 {
    EXECUTION.with_borrow(|execution| execution.draws)
}

pub fn reset_step_count() {
    EXECUTION.with_borrow_mut(|execution| {
        execution.counts_from = adapters::steps();
        execution.limit_steps();
    });
}

impl Execution {
    fn limit_steps(&self) {
        let taken = adapters::steps().saturating_sub(self.counts_from);
        let most = self.max_steps[usize::from(self.has_threads)];
        adapters::allow_steps(most.saturating_sub(taken.into()));
    }
}

/// The settings of a thread that is about to start.
pub fn new_thread() -> Builder {
    EXECUTION.with_borrow_mut(|execution| {
        if !std::mem::replace(&mut execution.has_threads, true) {
            execution.limit_steps();
        }
    });
    Builder::new()
}

/// Says that the current thread or task has nothing left to do.
pub fn end_thread() {
    let thread = usize::from(crate::current::me());
    EXECUTION.with_borrow_mut(|Execution { ended, .. }| {
        ended.resize(ended.len().max(thread + 1), false);
        ended[thread] = true;
    });
}

pub fn has_ended(thread: usize) -> bool {
    EXECUTION.with_borrow(|execution| execution.ended.get(thread) == Some(&true))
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
        let is_last = EXECUTION.try_with(|execution| {
            let execution = &mut *execution.borrow_mut();
            execution.attached = execution.attached.saturating_sub(1);
            if execution.attached == 0 {
                execution.is_over = true;
                execution.tasks.iter().for_each(|task| task.stop());
            }
            execution.attached == 0
        });
        if is_last == Ok(true) && !cancel_tasks_unless_in_poll() {
            adapters::wind_up(LAST_STEPS);
        }
    }
}

/// Cancels all tasks, and says so, unless one is in a poll.
pub fn cancel_tasks_unless_in_poll() -> bool {
    let tasks = EXECUTION.with_borrow_mut(|Execution { tasks, .. }| {
        (!tasks.iter().any(|task| task.is_in_poll())).then(|| std::mem::take(tasks))
    });
    tasks.iter().flatten().for_each(|task| task.cancel());
    tasks.is_some()
}
