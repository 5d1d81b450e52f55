//! One-time initialisation, which starts afresh in each run.

mod cell;
mod lazy;
mod values;

pub use cell::OnceLock;
pub use lazy::LazyLock;

use crate::engine::{Access, Action, GateRef, Hold, NEVER, Object, Run, Side, Site, Until};
use std::fmt;
use std::panic::Location;

const RUNNING: u64 = 1;
const DONE: u64 = 2;
const POISONED: u64 = 4;

/// [`std::sync::Once`]. Each run finds it not yet called.
///
/// ```
/// static SET_UP: replait::sync::Once = replait::sync::Once::new();
///
/// SET_UP.call_once(|| {});
/// SET_UP.call_once(|| unreachable!());
/// ```
pub struct Once {
    steps: Steps,
    real: std::sync::Once,
}

/// What [`Once::call_once_force`] tells its closure.
#[derive(Debug)]
pub struct OnceState {
    poisoned: bool,
}

impl OnceState {
    /// Whether an earlier closure panicked.
    pub fn is_poisoned(&self) -> bool {
        self.poisoned
    }
}

/// [`Once::new`], by its old name.
#[deprecated = "use `Once::new` instead"]
#[expect(clippy::declare_interior_mutable_const, reason = "std has it")]
pub const ONCE_INIT: Once = Once::new();

const WAS_POISONED: &str = "Once instance has previously been poisoned";

impl Once {
    /// One that has not been called.
    #[must_use]
    pub const fn new() -> Self {
        Self { steps: Steps::new(), real: std::sync::Once::new() }
    }

    /// Runs `f` if no call has, and otherwise waits for the one that does.
    ///
    /// # Panics
    ///
    /// If an earlier closure panicked.
    #[track_caller]
    pub fn call_once<F: FnOnce()>(&self, f: F) {
        let Some(run) = Run::current() else { return self.real.call_once(f) };
        if let Some(turn) = self.steps.begin(run) {
            assert!(!turn.state.poisoned, "{WAS_POISONED}");
            f();
            turn.complete();
        }
    }

    /// [`call_once`](Self::call_once), but it tries again after a closure that panicked.
    #[track_caller]
    pub fn call_once_force<F: FnOnce(&OnceState)>(&self, f: F) {
        let Some(run) = Run::current() else {
            return self.real.call_once_force(|it| f(&OnceState { poisoned: it.is_poisoned() }));
        };
        if let Some(turn) = self.steps.begin(run) {
            f(&turn.state);
            turn.complete();
        }
    }

    /// Whether a closure has returned.
    #[track_caller]
    pub fn is_completed(&self) -> bool {
        match Run::current() {
            Some(run) => self.steps.is_done(run),
            None => self.real.is_completed(),
        }
    }

    /// Waits until a closure has returned.
    ///
    /// # Panics
    ///
    /// If one panics instead.
    #[track_caller]
    pub fn wait(&self) {
        static WAIT: Action =
            Action::new("wait for", "once", Access::Write).until(Until::Set(DONE | POISONED));
        match Run::current() {
            Some(run) => assert!(self.steps.look(run, &WAIT), "{WAS_POISONED}"),
            None => self.real.wait(),
        }
    }

    /// Waits until a closure has returned, however many panic first.
    #[track_caller]
    pub fn wait_force(&self) {
        match Run::current() {
            Some(run) => self.steps.wait(run),
            None => self.real.wait_force(),
        }
    }
}

impl Default for Once {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Once {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.real.fmt(f)
    }
}

/// A `Once` in a run.
struct Steps(Object);

impl Steps {
    const fn new() -> Self {
        Self(Object::new())
    }

    /// Waits while another thread initialises. If none has succeeded, it is this thread's turn.
    #[track_caller]
    fn begin(&self, run: Run) -> Option<Turn> {
        static BEGIN: Action = Action::new("call", "once", Access::Write)
            .until(Until::Clear(RUNNING))
            .hold(Hold::Takes);
        let (gate, site) = (run.gate(&self.0, 0), Location::caller());
        let word = run.step(gate, &BEGIN, site, NEVER, |gate| {
            let word = gate.word();
            gate.acquire(Side::First);
            if word != DONE {
                gate.set(RUNNING);
            }
            word
        });
        let state = OnceState { poisoned: word == POISONED };
        (word != DONE).then(|| Turn { run, gate, site, state, outcome: POISONED })
    }

    #[track_caller]
    fn is_done(&self, run: Run) -> bool {
        static LOOK: Action = Action::new("look at", "once", Access::Read);
        self.look(run, &LOOK)
    }

    #[track_caller]
    fn wait(&self, run: Run) {
        static WAIT: Action =
            Action::new("wait for", "once", Access::Write).until(Until::Set(DONE));
        self.look(run, &WAIT);
    }

    #[track_caller]
    fn look(&self, run: Run, action: &'static Action) -> bool {
        run.step(run.gate(&self.0, 0), action, Location::caller(), NEVER, |gate| {
            let is_done = gate.word() == DONE;
            if is_done {
                gate.acquire(Side::First);
            }
            is_done
        })
    }
}

/// Drops a cell's value. A destructor of the cell's own would ask more of lifetimes than std's does.
impl Drop for Steps {
    fn drop(&mut self) {
        if let Some(erased) = Run::current().and_then(|run| values::remove(run, &self.0)) {
            // SAFETY: the run has given up the box. The cell's real twin owns a value of the same
            // type, so the drop check has seen to it that one may be dropped here.
            unsafe { (erased.free)(erased.value) };
        }
    }
}

/// The right to initialise. Dropping it without [`Turn::complete`] leaves poison.
struct Turn {
    run: Run,
    gate: GateRef,
    site: Site,
    state: OnceState,
    outcome: u64,
}

impl Turn {
    fn complete(mut self) {
        self.outcome = DONE;
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        static FINISH: Action = Action::new("finish", "once", Access::Write).hold(Hold::Frees);
        self.run.step(self.gate, &FINISH, self.site, NEVER, |gate| {
            gate.set(self.outcome);
            gate.release(Side::First);
        });
        self.run.progress();
    }
}
