//! What the stand-ins for loom and shuttle need beyond std's types. It may change in any release.

use super::thread::ThreadId;
use super::{expect_run_of, run_of};
use crate::engine::{Access, Action, GateRef, NEVER, Object, Run, Side, Until};
use std::any::Any;
use std::panic::Location;
use std::rc::Rc;
use std::sync::atomic::Ordering::AcqRel;

/// The number of the current thread in its run, from 0, or `None` outside a run.
#[inline]
pub fn current_thread() -> Option<usize> {
    Run::current().map(|run| run.thread().index())
}

/// The number of `thread`, if it is of the current run.
pub fn thread_number(thread: ThreadId) -> Option<usize> {
    thread.in_this_run().map(|(_, thread)| thread.index())
}

/// Whether there is a current run, and it has not failed.
pub fn is_live() -> bool {
    Run::current().is_some_and(|run| !run.has_failed())
}

/// The current run's one value of type `T`, made on first use and dropped after the run.
///
/// # Panics
///
/// Outside a run.
#[track_caller]
pub fn shared<T: Any + Default>() -> Rc<T> {
    Run::current().expect("a run's values are used in that run").shared()
}

/// How many steps the current run has taken, or 0 outside a run.
pub fn steps() -> u32 {
    Run::current().map_or(0, Run::steps)
}

/// Lets the current run take so many more steps, whatever its limit was.
pub fn allow_steps(steps: u64) {
    if let Some(run) = Run::current() {
        run.allow_steps(steps.try_into().unwrap_or(u32::MAX));
    }
}

/// Ends the current run within about so many steps. Threads that are left do not fail it.
pub fn wind_up(steps: u32) {
    if let Some(run) = Run::current() {
        run.allow_steps(steps);
        run.forgive_hangs();
    }
}

/// Runs `body` on a thread of its own once all others have ended, unless the run is abandoned.
#[track_caller]
pub fn at_exit(body: fn()) {
    if let Some(run) = Run::current() {
        run.at_exit(Location::caller(), Box::new(move || super::run_main(&body)));
    }
}

/// Fails the current run with a panic that was caught.
pub fn fail_with(payload: &(dyn Any + Send)) {
    if let Some(run) = Run::current() {
        run.thread_panicked(payload);
    }
}

/// An `AcqRel` fence that also makes all that came before earlier calls happen before what follows.
#[track_caller]
pub fn synchronising_fence() {
    static FENCES: Object = Object::new();
    static FENCE: Action = Action::new("fence, after the earlier", "fences", Access::Write);
    if let Some(run) = Run::current() {
        run.step(run.gate(&FENCES, 0), &FENCE, Location::caller(), NEVER, |gate| {
            gate.fence(AcqRel);
            gate.acquire(Side::First);
            gate.release(Side::First);
        });
    }
}

/// Stands for data whose uses take no time: one just after a release is covered by it.
#[derive(Debug, Default)]
pub struct Backdated(Object);

impl Backdated {
    /// Checks a use for races, as a part of what this thread did last.
    pub fn touch(&self, site: &'static Location<'static>, writes: bool) {
        if let Some(run) = Run::current() {
            run.backdated_cell_access(&self.0, site, writes);
        }
    }
}

/// A token like that of `park`, which belongs to no thread and is never missed or made up.
#[derive(Debug)]
pub struct Token(GateRef);

const GIVEN: u64 = 1;
static GIVE: Action = Action::new("notify", "signal", Access::Commute);

impl Token {
    /// One that has not been given.
    ///
    /// # Panics
    ///
    /// Outside a run.
    #[expect(clippy::new_without_default, reason = "it can panic")]
    #[track_caller]
    pub fn new() -> Self {
        Self(Run::current().expect("a token is made in a run").new_gate(0))
    }

    /// Gives the token, after all that this thread has done.
    #[track_caller]
    pub fn give(&self) {
        if let Some(run) = run_of(self.0) {
            run.raise(self.0, &GIVE, Location::caller(), GIVEN);
        }
    }

    /// [`give`](Self::give), with no switch of threads during the call.
    #[track_caller]
    pub fn give_soon(&self) {
        if let Some(run) = run_of(self.0) {
            run.raise_soon(self.0, &GIVE, Location::caller(), GIVEN);
        }
    }

    /// Waits for the token, and uses it up.
    #[track_caller]
    pub fn take(&self) {
        static TAKE: Action =
            Action::new("be notified by", "signal", Access::Write).until(Until::Set(GIVEN));
        expect_run_of(self.0, "a token").step(self.0, &TAKE, Location::caller(), NEVER, |gate| {
            gate.set(0);
            gate.acquire(Side::First);
        });
    }
}
