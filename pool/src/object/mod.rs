//! What work objects, timers, waits and grouped one-shots share: a callback, a count of its calls,
//! and the way to its release.
//!
//! However many calls are queued, the object has one ticket in the scheduler. The worker that draws
//! it starts one call and sends the ticket to the back for the rest. Cancelling only zeroes the
//! count, and leaves the ticket to find that out.

mod call;
mod handle;
mod life;

pub use call::Call;
pub(crate) use call::Frame;
pub(crate) use handle::{Blueprint, Handle, Kind};

use crate::clock::Key;
use crate::environment::{Length, OnCancel, Settings};
use crate::scheduler::{Locked, Phase, Scheduler};
use crate::task::Task;
use crate::{Error, Outcome, catch, inside, resume, unpoisoned};
use life::Life;
use replait::cell::UnsafeCell;
use replait::sync::{Arc, Condvar, Mutex, MutexGuard};
use replait::time::Duration;
use replait::trace::{self, Label};
use std::collections::VecDeque;
use std::mem;

/// How often a waiting worker tries again to start the worker that it may be waiting for.
const SPAWN_RETRY: Duration = Duration::from_millis(10);

/// The user's closures. They may borrow for `'env`, so they go at release, not with the object.
struct Code<'env> {
    callback: Box<dyn Fn(&Frame<'_>) + Send + Sync + 'env>,
    on_cancel: Option<OnCancel<'env>>,
}

pub(crate) struct Object {
    settings: Settings,
    kind: Kind,
    pub(crate) label: Label,
    /// Its place in the clock, if it is a timer or a wait.
    key: Option<Key>,
    calls: Mutex<Calls>,
    /// Signalled, if anyone waits, when a count in `calls` reaches zero and at release.
    changed: Condvar,
    /// Read by running calls, and taken at release, when none runs or can start.
    code: UnsafeCell<Option<Code<'static>>>,
}

// SAFETY: `code` is `Send + Sync` itself, and `calls` keeps its one write apart from all reads.
unsafe impl Sync for Object {}

#[derive(Default)]
struct Calls {
    life: Life,
    queued: u64,
    /// For a wait, what each queued call is to be told.
    outcomes: VecDeque<Outcome>,
    running: usize,
    /// The running calls that have not disassociated.
    associated: usize,
    has_ticket: bool,
    /// How often nothing was left to wait for. A waiter watches this and not the counts, which a
    /// new submit may have raised again by the time it wakes.
    lulls: u64,
    waiters: usize,
    /// Its number in the pool, and its place in its group.
    id: u64,
    seat: u64,
}

impl Calls {
    fn is_lull(&self) -> bool {
        self.queued == 0 && self.associated == 0
    }
}

impl Object {
    fn lock(&self) -> MutexGuard<'_, Calls> {
        unpoisoned(self.calls.lock())
    }

    fn scheduler(&self) -> &Scheduler {
        self.settings.pool.scheduler()
    }

    fn log(&self, id: u64, what: &str) {
        tracing::trace!(kind = self.kind.name(), id, "callback {what}");
    }

    /// Queues one more call.
    pub(crate) fn submit(this: &Arc<Self>, outcome: Option<Outcome>) -> Result<(), Error> {
        let mut calls = this.lock();
        if calls.life != Life::Open {
            return Err(Error::Closed);
        }
        let mut state = this.scheduler().open()?;
        calls.queued += 1;
        calls.outcomes.extend(outcome);
        Self::issue_ticket(this, &mut calls, &mut state);
        let id = calls.id;
        drop((calls, state));
        this.log(id, "submitted");
        Ok(())
    }

    fn issue_ticket(this: &Arc<Self>, calls: &mut Calls, state: &mut Locked<'_>) {
        if mem::replace(&mut calls.has_ticket, true) {
            return;
        }
        let ticket = Ticket(Some(Arc::clone(this)));
        let task = Task::new(|| ticket.redeem());
        match this.settings.length {
            Length::Slow => state.push_slow(this.settings.priority, task),
            Length::Short | Length::Long => state.push(this.settings.priority, task),
        }
    }

    /// Makes one of the queued calls, if any is left.
    fn call(this: &Arc<Self>) {
        let mut calls = this.lock();
        calls.has_ticket = false;
        if calls.queued == 0 {
            return;
        }
        calls.queued -= 1;
        calls.running += 1;
        calls.associated += 1;
        if this.kind == Kind::OneShot {
            calls.life = Life::Orphaned;
        }
        let (id, outcome) = (calls.id, calls.outcomes.pop_front());
        let stranded = calls.queued > 0 && !Self::requeue(this, &mut calls);
        drop(calls);
        if stranded {
            this.discard();
        }

        let _group = this.settings.group.as_deref().map(inside::enter);
        let frame = Frame::new(this, outcome);
        let result = catch(|| this.run_callback(id, &frame));
        let result = result.or_else(|panic| this.settings.hand_to_scope(panic));
        let associated = frame.finish();

        let mut calls = this.lock();
        calls.running -= 1;
        calls.associated -= usize::from(associated);
        this.settle(calls);
        resume(result);
    }

    /// Sends the ticket to the back. Those calls were accepted, so only a hard stop refuses it.
    fn requeue(this: &Arc<Self>, calls: &mut Calls) -> bool {
        let mut state = this.scheduler().lock();
        let accepted = state.phase < Phase::Cancelled;
        if accepted {
            Self::issue_ticket(this, calls, &mut state);
        }
        accepted
    }

    fn run_callback(&self, id: u64, frame: &Frame<'_>) {
        self.log(id, "started");
        self.code.with(|code| {
            // SAFETY: this call counts as running, so the code is not being taken.
            let code = unsafe { &*code }.as_ref().expect("a released object has no calls");
            let _row = trace::callback(format_args!("callback of {}", self.label));
            (code.callback)(frame);
        });
        self.log(id, "finished");
    }

    /// Cancels the queued calls, and returns how many there were.
    pub(crate) fn discard(&self) -> u64 {
        let mut calls = self.lock();
        let (id, count) = (calls.id, mem::take(&mut calls.queued));
        calls.outcomes.clear();
        self.settle(calls);
        if count > 0 {
            tracing::trace!(kind = self.kind.name(), id, count, "callback cancelled");
        }
        count
    }

    /// Waits for a moment when no call is queued, and none running but disassociated ones.
    fn wait_for_lull(&self) {
        let calls = self.lock();
        let lulls = calls.lulls;
        drop(self.wait_until(calls, |calls| calls.is_lull() || calls.lulls != lulls));
    }

    fn wait_until<'a>(
        &self,
        mut calls: MutexGuard<'a, Calls>,
        done: impl Fn(&Calls) -> bool,
    ) -> MutexGuard<'a, Calls> {
        if done(&calls) {
            return calls;
        }
        // A worker that waits runs long, or nested waits would use up a pool that could still grow.
        let own_pool = Some(self.scheduler()).filter(|scheduler| scheduler.is_current());
        own_pool.inspect(|scheduler| scheduler.lock().begin_long());
        calls.waiters += 1;
        while !done(&calls) && own_pool.is_some_and(|scheduler| scheduler.lock().lacks_worker()) {
            calls = unpoisoned(self.changed.wait_timeout(calls, SPAWN_RETRY)).0;
        }
        calls = unpoisoned(self.changed.wait_while(calls, |calls| !done(calls)));
        calls.waiters -= 1;
        own_pool.inspect(|scheduler| scheduler.lock().end_long());
        calls
    }

    fn notify(&self, calls: &Calls) {
        if calls.waiters > 0 {
            self.changed.notify_all();
        }
    }
}

/// An object's place in the queue. A hard stop drops it, which cancels the object's calls.
struct Ticket(Option<Arc<Object>>);

impl Ticket {
    fn redeem(mut self) {
        let Some(object) = self.0.take() else { return };
        let result = catch(|| Object::call(&object));
        if object.settings.length == Length::Slow {
            object.scheduler().lock().end_slow();
        }
        resume(result);
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        if let Some(object) = self.0.take() {
            object.discard();
            if object.kind == Kind::OneShot {
                object.orphan();
            }
        }
    }
}
