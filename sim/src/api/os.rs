//! What [`Futex`](crate::os::Futex) and [`Pipe`](crate::os::Pipe) do in a run.

use super::expect_run_of;
use super::sync::atomic::{AtomicU32, Ordering::Relaxed};
use crate::engine::{Access, Action, Fault, GateRef, Hold, NEVER, Object, Run, Side, Until};
use std::panic::Location;
use std::time::Duration;

/// The threads asleep on a futex.
///
/// As in a kernel, a waiter compares the word and joins the queue under a lock that wakers need too.
/// So a wait that comes after a wake sees the stores before that wake. Being woken orders nothing.
#[derive(Debug, Default)]
pub(crate) struct Sleepers(Object);

const LOCKED: u64 = 1;

impl Sleepers {
    pub const fn new() -> Self {
        Self(Object::new())
    }

    #[track_caller]
    pub fn wait(
        &self,
        run: Run,
        word: &AtomicU32,
        expected: u32,
        timeout: Option<Duration>,
    ) -> bool {
        static CHECK: Action = Action::new("check", "futex", Access::Write)
            .until(Until::Clear(LOCKED))
            .hold(Hold::Takes);
        static WAIT: Action = Action::new("wait on", "futex", Access::Write).hold(Hold::Frees);
        static WAKE_UP: Action =
            Action::new("wake up on", "futex", Access::Write).until(Until::Woken);
        let (gate, site) = (run.gate(&self.0, 0), Location::caller());
        let spurious = run.fault(Fault::SpuriousWake, "futex", site);
        let deadline = timeout.map_or(NEVER, |timeout| run.deadline(timeout));
        run.step(gate, &CHECK, site, NEVER, |gate| {
            gate.set(LOCKED);
            gate.acquire(Side::First);
        });
        let sleeps = run.shielded(|| {
            let sleeps = word.load_at(Relaxed, site) == expected && !spurious;
            run.step(gate, &WAIT, site, NEVER, |gate| {
                gate.set(0);
                if sleeps {
                    gate.enqueue();
                }
            });
            sleeps
        });
        !sleeps || run.step(gate, &WAKE_UP, site, deadline, |gate| !gate.timed_out())
    }

    #[track_caller]
    pub fn wake(&self, run: Run, count: usize) -> usize {
        static WAKE: Action =
            Action::new("wake", "futex", Access::Write).until(Until::Clear(LOCKED));
        run.step(run.gate(&self.0, 0), &WAKE, Location::caller(), NEVER, |gate| {
            gate.release(Side::First);
            gate.wake(count)
        })
    }
}

/// The tokens in a pipe, counted by a gate's word.
#[derive(Debug)]
pub(crate) struct Tokens(GateRef);

impl Tokens {
    /// `None` outside a run.
    pub fn new() -> Option<Self> {
        Some(Self(Run::current()?.new_gate(0)))
    }

    #[track_caller]
    pub fn send(&self) {
        static SEND: Action = Action::new("send on", "pipe", Access::Commute);
        expect_run_of(self.0, "a pipe").step(self.0, &SEND, Location::caller(), NEVER, |gate| {
            gate.set(gate.word() + 1);
            gate.release(Side::First);
        });
    }

    #[track_caller]
    pub fn receive(&self, timeout: Option<Duration>) -> usize {
        static RECEIVE: Action =
            Action::new("receive on", "pipe", Access::Write).until(Until::Set(u64::MAX));
        let run = expect_run_of(self.0, "a pipe");
        let deadline = timeout.map_or(NEVER, |timeout| run.deadline(timeout));
        run.step(self.0, &RECEIVE, Location::caller(), deadline, |gate| {
            let tokens = gate.word();
            if tokens > 0 {
                gate.set(0);
                gate.acquire(Side::First);
            }
            tokens as usize
        })
    }
}
