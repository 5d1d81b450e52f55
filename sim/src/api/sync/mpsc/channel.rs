//! A channel in a run: a queue that only steps on its gate look at or change.

use super::{RecvTimeoutError, TrySendError};
use crate::api::{expect_run_of, lock, run_of};
use crate::engine::{
    Access, Action, Gate, GateRef, Message, NEVER, Run, Side, Site, ThreadId, Until,
};
use std::collections::VecDeque;
use std::panic::Location;
use std::sync::Mutex;
use std::time::Duration;

/// The low half of the word counts the queued values.
const QUEUED: u64 = u32::MAX as u64;
const FULL: u64 = 1 << 32;
const NO_SENDER: u64 = 1 << 33;
const NO_RECEIVER: u64 = 1 << 34;
/// The receiver waits at a rendezvous.
const RECEIVING: u64 = 1 << 35;

/// What the last sender and the receiver pass on when they go, or meet at a rendezvous.
const BY_SENDERS: Side = Side::First;
const BY_RECEIVER: Side = Side::Second;

/// How long a receiver waits.
#[derive(Clone, Copy)]
pub(super) enum Patience {
    None,
    Until(Duration),
    Endless,
}

pub(super) struct Channel<T> {
    pub steps: Steps,
    /// Changed straight after the step that accounts for it.
    values: Mutex<VecDeque<T>>,
}

impl<T> Channel<T> {
    pub fn new(run: Run, capacity: Option<usize>, site: Site) -> Self {
        let (gate, senders) = (run.new_gate(0), run.new_gate(1));
        let steps = Steps { gate, senders, capacity, site, ledger: Mutex::default() };
        Self { steps, values: Mutex::default() }
    }

    #[track_caller]
    pub fn send(&self, value: T, waits: bool) -> Result<(), TrySendError<T>> {
        let must_meet = match self.steps.send(waits) {
            Ok(must_meet) => must_meet,
            Err(TrySendError::Full(())) => return Err(TrySendError::Full(value)),
            Err(TrySendError::Disconnected(())) => return Err(TrySendError::Disconnected(value)),
        };
        lock(&self.values).push_back(value);
        if must_meet && !self.steps.meet() {
            let value = lock(&self.values).pop_back().expect("the receiver left it");
            return Err(TrySendError::Disconnected(value));
        }
        Ok(())
    }

    pub fn receive(&self, patience: Patience, site: Site) -> Result<T, RecvTimeoutError> {
        self.steps.receive(patience, site)?;
        Ok(lock(&self.values).pop_front().expect("the word counts the values"))
    }

    pub fn drop_receiver(&self) {
        if self.steps.drop_receiver() {
            let unread = std::mem::take(&mut *lock(&self.values));
            drop(unread);
        }
    }
}

/// All of a channel that does not depend on the type of its values.
pub(super) struct Steps {
    pub gate: GateRef,
    /// Counts the senders apart, so that their clones and drops commute with sends and receives.
    senders: GateRef,
    capacity: Option<usize>,
    site: Site,
    ledger: Mutex<Ledger>,
}

#[derive(Default)]
struct Ledger {
    /// What the sender of each queued value knew.
    queued: VecDeque<Message>,
    /// What the receiver knew as it emptied each slot of a bounded channel, for who next fills it.
    emptied: VecDeque<Message>,
    /// The sender that offers its value at a rendezvous, if it waits for the receiver to take it.
    offered_by: Option<ThreadId>,
}

impl Steps {
    fn is_rendezvous(&self) -> bool {
        self.capacity == Some(0)
    }

    /// Takes a step with the ledger at hand, and brings the word up to date with it.
    fn step<R>(
        &self,
        action: &'static Action,
        site: Site,
        timeout: Option<Duration>,
        step: impl FnOnce(&mut Gate<'_>, &mut Ledger) -> R,
    ) -> R {
        let run = expect_run_of(self.gate, "a channel");
        let deadline = timeout.map_or(NEVER, |timeout| run.deadline(timeout));
        run.step(self.gate, action, site, deadline, |gate| {
            let mut ledger = lock(&self.ledger);
            let result = step(gate, &mut ledger);
            let (queued, flags) = (ledger.queued.len(), gate.word() & !(QUEUED | FULL));
            let has_room = self.capacity.is_none_or(|capacity| queued < capacity.max(1));
            let is_full = !has_room && flags & NO_RECEIVER == 0;
            let word = flags | queued as u64 | if is_full { FULL } else { 0 };
            if word != gate.word() {
                gate.set(word);
            }
            result
        })
    }

    /// Accounts for one more value. `Ok(true)` says that the sender must go on to [`Steps::meet`].
    #[track_caller]
    fn send(&self, waits: bool) -> Result<bool, TrySendError<()>> {
        static SEND: Action =
            Action::new("send on", "channel", Access::Write).until(Until::Clear(FULL));
        static TRY: Action = Action::new("try to send on", "channel", Access::Write);
        self.step(if waits { &SEND } else { &TRY }, Location::caller(), None, |gate, ledger| {
            let must_meet = self.is_rendezvous() && gate.word() & RECEIVING == 0;
            if gate.word() & NO_RECEIVER != 0 {
                gate.acquire(BY_RECEIVER);
                gate.describe(|| "the receiver is gone".into());
                return Err(TrySendError::Disconnected(()));
            }
            if gate.word() & FULL != 0 || must_meet && !waits {
                gate.describe(|| "it is full".into());
                return Err(TrySendError::Full(()));
            }
            let slots_in_use = ledger.queued.len() + ledger.emptied.len();
            if must_meet {
                ledger.offered_by = Some(gate.thread());
                gate.enqueue();
            } else if self.is_rendezvous() {
                gate.acquire(BY_RECEIVER);
            } else if self.capacity == Some(slots_in_use) {
                gate.receive(&ledger.emptied.pop_front().expect("there is room"));
            }
            ledger.queued.push_back(gate.message());
            Ok(must_meet)
        })
    }

    /// Waits at a rendezvous, and returns whether the receiver took the value.
    #[track_caller]
    fn meet(&self) -> bool {
        static MEET: Action =
            Action::new("hand over on", "channel", Access::Write).until(Until::Woken);
        self.step(&MEET, Location::caller(), None, |gate, ledger| {
            gate.acquire(BY_RECEIVER);
            ledger.offered_by != Some(gate.thread())
        })
    }

    fn receive(&self, patience: Patience, site: Site) -> Result<(), RecvTimeoutError> {
        static TRY: Action = Action::new("try to receive on", "channel", Access::Write);
        static OFFER: Action = Action::new("offer to receive on", "channel", Access::Write);
        static RECEIVE: Action = Action::new("receive on", "channel", Access::Write)
            .until(Until::Set(QUEUED | NO_SENDER));
        let (action, timeout) = match patience {
            Patience::None => (&TRY, None),
            Patience::Until(timeout) => (&RECEIVE, Some(timeout)),
            Patience::Endless => (&RECEIVE, None),
        };
        if self.is_rendezvous() && !matches!(patience, Patience::None) {
            self.step(&OFFER, site, None, |gate, _| {
                gate.set(gate.word() | RECEIVING);
                gate.release(BY_RECEIVER);
            });
        }
        self.step(action, site, timeout, |gate, ledger| {
            if gate.word() & RECEIVING != 0 {
                gate.set(gate.word() & !RECEIVING);
            }
            let Some(message) = ledger.queued.pop_front() else { return Err(nothing(gate)) };
            if ledger.offered_by.take().is_some() {
                gate.release(BY_RECEIVER);
                gate.wake(1);
            }
            gate.receive(&message);
            if self.capacity.is_some_and(|capacity| capacity > 0) {
                ledger.emptied.push_back(gate.message());
            }
            Ok(())
        })
    }

    #[track_caller]
    pub fn add_sender(&self) {
        static CLONE: Action = Action::new("clone", "sender", Access::Commute);
        if let Some(run) = run_of(self.senders) {
            run.step(self.senders, &CLONE, Location::caller(), NEVER, |it| it.set(it.word() + 1));
        }
    }

    pub fn drop_sender(&self) {
        static DROP: Action = Action::new("drop", "sender", Access::CountDown);
        static CLOSE: Action = Action::new("disconnect", "channel", Access::Write);
        let Some(run) = run_of(self.senders) else { return };
        let is_last = run.step(self.senders, &DROP, self.site, NEVER, |gate| {
            gate.set(gate.word() - 1);
            gate.release(Side::First);
            if gate.word() == 0 {
                gate.acquire(Side::First);
            }
            gate.word() == 0
        });
        if is_last {
            run.shielded(|| {
                self.step(&CLOSE, self.site, None, |gate, _| {
                    gate.set(gate.word() | NO_SENDER);
                    gate.release(BY_SENDERS);
                });
            });
        }
    }

    /// Returns whether the queued values are now the receiver's to drop.
    fn drop_receiver(&self) -> bool {
        static DROP: Action = Action::new("drop the receiver of", "channel", Access::Write);
        let Some(run) = run_of(self.gate) else { return false };
        run.shielded(|| {
            self.step(&DROP, self.site, None, |gate, ledger| {
                gate.set(gate.word() | NO_RECEIVER);
                gate.release(BY_RECEIVER);
                // A sender that waits at a rendezvous gets its value back.
                let is_offered = ledger.offered_by.is_some();
                gate.wake(1);
                ledger.queued.drain(..).filter(|_| !is_offered).for_each(|it| gate.receive(&it));
                !is_offered
            })
        })
    }
}

impl Drop for Steps {
    fn drop(&mut self) {
        if let Some(run) = run_of(self.gate) {
            run.free_gate(self.gate);
            run.free_gate(self.senders);
        }
    }
}

/// Why a receiver got no value.
fn nothing(gate: &mut Gate<'_>) -> RecvTimeoutError {
    if gate.word() & NO_SENDER == 0 {
        gate.describe(|| "it is empty".into());
        return RecvTimeoutError::Timeout;
    }
    gate.acquire(BY_SENDERS);
    gate.describe(|| "every sender is gone".into());
    RecvTimeoutError::Disconnected
}
