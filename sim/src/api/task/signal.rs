//! What a task's thread sleeps on between polls.

use crate::api::{lock, run_of};
use crate::engine::{Access, Action, GateRef, NEVER, Run, Side, Site, ThreadId, Until};
use std::panic::Location;
use std::pin::Pin;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

const WOKEN: u64 = 1;
const STOPPED: u64 = 2;

/// Flags that one thread waits for. A run keeps them in `gate`, and real threads in `flags`.
pub(super) struct Signal {
    gate: Option<GateRef>,
    site: Site,
    flags: Mutex<u64>,
    raised: Condvar,
    /// The thread that polls, and whether it has woken itself. That takes no step, so a task that
    /// only yields is seen to spin.
    poller: Mutex<(Option<ThreadId>, bool)>,
}

impl Signal {
    #[track_caller]
    pub fn new() -> Arc<Self> {
        Arc::new(Self {
            gate: Run::current().map(|run| run.new_gate(0)),
            site: Location::caller(),
            flags: Mutex::new(0),
            raised: Condvar::new(),
            poller: Mutex::default(),
        })
    }

    /// Polls `future` whenever it is woken, until it is done or the signal is stopped.
    pub fn drive<T>(self: &Arc<Self>, mut future: Pin<&mut dyn Future<Output = T>>) -> Option<T> {
        let waker = Waker::from(self.clone());
        lock(&self.poller).0 = Run::current().map(Run::thread);
        loop {
            if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
                return Some(output);
            }
            if self.pause() {
                return None;
            }
        }
    }

    /// Waits between two polls, and returns whether the signal was stopped.
    fn pause(&self) -> bool {
        static YIELD: Action = Action::new("yield", "", Access::Hint);
        let woke_itself = std::mem::take(&mut lock(&self.poller).1);
        match Run::current().filter(|_| woke_itself) {
            Some(run) => {
                run.hint(&YIELD, self.site);
                self.is_stopped()
            }
            None => self.wait(None),
        }
    }

    /// Waits to be woken or stopped, and returns whether the signal was stopped.
    pub fn wait(&self, timeout: Option<Duration>) -> bool {
        static WAIT: Action =
            Action::new("be woken by", "waker", Access::Write).until(Until::Set(WOKEN | STOPPED));
        if let Some((gate, run)) = self.gate.zip(Run::current()) {
            let deadline = timeout.map_or(NEVER, |timeout| run.deadline(timeout));
            return run.step(gate, &WAIT, self.site, deadline, |gate| {
                if gate.word() == WOKEN {
                    gate.set(0);
                }
                gate.acquire(Side::First);
                gate.word() & STOPPED != 0
            });
        }
        let timeout = timeout.unwrap_or(Duration::MAX);
        let waited = self.raised.wait_timeout_while(lock(&self.flags), timeout, |it| *it == 0);
        let (mut flags, _) = waited.unwrap_or_else(PoisonError::into_inner);
        *flags &= STOPPED;
        *flags != 0
    }

    pub fn is_stopped(&self) -> bool {
        static LOOK: Action = Action::new("look for an abort at", "waker", Access::Read);
        let Some((gate, run)) = self.gate.zip(Run::current()) else {
            return *lock(&self.flags) & STOPPED != 0;
        };
        let _folded = crate::trace::internal();
        run.step(gate, &LOOK, self.site, NEVER, |gate| {
            let is_stopped = gate.word() & STOPPED != 0;
            if is_stopped {
                gate.acquire(Side::First);
            }
            is_stopped
        })
    }

    #[track_caller]
    pub fn stop(&self) {
        static STOP: Action = Action::new("abort", "waker", Access::Commute);
        self.raise(&STOP, STOPPED, Location::caller());
    }

    fn raise(&self, action: &'static Action, flag: u64, site: Site) {
        let Some(gate) = self.gate else {
            *lock(&self.flags) |= flag;
            return self.raised.notify_one();
        };
        if let Some(run) = run_of(gate) {
            // With no switch, since the caller may hold a lock that the run cannot see.
            run.raise_soon(gate, action, site, flag);
        }
    }
}

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        static WAKE: Action = Action::new("wake", "waker", Access::Commute);
        let mut poller = lock(&self.poller);
        if self.gate.and_then(run_of).is_some_and(|run| Some(run.thread()) == poller.0) {
            poller.1 = true;
        } else {
            drop(poller);
            self.raise(&WAKE, WOKEN, self.site);
        }
    }
}

impl Drop for Signal {
    fn drop(&mut self) {
        if let Some((gate, run)) = self.gate.zip(Run::current()) {
            run.free_gate(gate);
        }
    }
}
