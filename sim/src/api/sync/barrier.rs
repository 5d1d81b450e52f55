use crate::engine::{Access, Action, Kind, NEVER, Nameable, Object, ObjectId, Run, Side, Until};
use std::fmt;
use std::panic::Location;

/// [`std::sync::Barrier`].
///
/// ```
/// assert!(replait::sync::Barrier::new(1).wait().is_leader());
/// ```
pub struct Barrier {
    /// Its word counts the threads that wait.
    object: Object,
    threads: usize,
    real: std::sync::Barrier,
}

/// Says whether a thread was the one leader of its round at a [`Barrier`].
#[derive(Debug)]
pub struct BarrierWaitResult {
    is_leader: bool,
}

impl BarrierWaitResult {
    /// `true` for one thread in each round.
    #[must_use]
    pub fn is_leader(&self) -> bool {
        self.is_leader
    }
}

impl Barrier {
    /// A barrier that opens each time that `threads` threads wait at it.
    #[must_use]
    pub const fn new(threads: usize) -> Self {
        Self { object: Object::new(), threads, real: std::sync::Barrier::new(threads) }
    }

    /// Waits for the rest of this round's threads.
    #[track_caller]
    pub fn wait(&self) -> BarrierWaitResult {
        static ARRIVE: Action = Action::new("arrive at", "barrier", Access::Write);
        static PASS: Action = Action::new("pass", "barrier", Access::Write).until(Until::Woken);
        let Some(run) = Run::current() else {
            return BarrierWaitResult { is_leader: self.real.wait().is_leader() };
        };
        let (gate, site) = (run.gate(&self.object, 0), Location::caller());
        let is_leader = run.step(gate, &ARRIVE, site, NEVER, |gate| {
            let arrived = gate.word() + 1;
            let is_last = arrived >= self.threads as u64;
            gate.release(Side::First);
            gate.set(if is_last { 0 } else { arrived });
            if is_last {
                gate.acquire(Side::First);
                gate.wake(usize::MAX);
            } else {
                gate.enqueue();
            }
            is_last
        });
        if !is_leader {
            run.step(gate, &PASS, site, NEVER, |gate| gate.acquire(Side::First));
        }
        BarrierWaitResult { is_leader }
    }
}

impl fmt::Debug for Barrier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.real.fmt(f)
    }
}

impl Nameable for Barrier {
    fn id(&self, run: Run) -> Option<ObjectId> {
        run.identify(&self.object, Kind::Gate, 0)
    }
}
