//! The thread that turns times into queued calls, and the lock that decides every race for them.
//!
//! An expiry or a signal queues its call under this lock. So whoever takes the lock to disarm finds
//! the arming either still pending or already a call, and never in between.

mod agenda;

pub(crate) use agenda::{Arming, Key};

use crate::event::Watch;
use crate::object::Object;
use crate::timer::Due;
use crate::{Error, Outcome, Schedule, resume, unpoisoned};
use agenda::{Agenda, Plan, Slot, Withdrawn};
use replait::sync::{Arc, Condvar, Mutex, MutexGuard};
use replait::thread::{self, JoinHandle};
use replait::time::{Duration, Instant};
use replait::trace;
use std::mem;

/// Times saturate at 584 years.
const NEVER: u64 = u64::MAX;

#[derive(Clone)]
pub(crate) struct Clock(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    /// Signalled for a deadline before the alarm, and for a stop.
    changed: Condvar,
    origin: Instant,
    thread_name: String,
}

#[derive(Default)]
struct State {
    agenda: Agenda,
    /// When the thread will wake by itself. 0 if it is sure to look at the agenda before it sleeps.
    alarm: u64,
    stopped: bool,
    thread: Option<JoinHandle<()>>,
}

impl Clock {
    /// A clock that has no thread until it has a slot.
    pub(crate) fn new(thread_name: String) -> Self {
        let (state, changed, origin) = (Mutex::default(), Condvar::new(), Instant::now());
        Self(Arc::new(Shared { state, changed, origin, thread_name }))
    }

    #[inline]
    fn lock(&self) -> MutexGuard<'_, State> {
        unpoisoned(self.0.state.lock())
    }

    /// Makes a slot, and makes sure of the thread that will serve it.
    pub(crate) fn reserve(&self) -> Result<Key, Error> {
        let mut state = self.lock();
        if state.stopped {
            return Err(Error::Stopped);
        }
        if state.thread.is_none() {
            let (builder, clock) = (thread::Builder::new(), self.clone());
            let thread = builder.name(self.0.thread_name.clone()).spawn(move || clock.run());
            state.thread = Some(thread.map_err(Error::Spawn)?);
        }
        Ok(state.agenda.slots.insert(Slot::default()))
    }

    /// Says whose the slot is, unless its group has closed it already.
    pub(crate) fn attach(&self, key: Key, object: &Arc<Object>) {
        if let Some(slot) = self.lock().agenda.slots.get_mut(key) {
            slot.object = Some(Arc::clone(object));
        }
    }

    /// Disarms the slot for good.
    pub(crate) fn remove(&self, key: Key) {
        let mut state = self.lock();
        let _remains = state.agenda.remove(key);
        drop(state);
    }

    #[inline]
    pub(crate) fn disarm(&self, key: Key) -> bool {
        let withdrawn = self.lock().agenda.disarm(key);
        withdrawn.was_pending
    }

    pub(crate) fn is_set(&self, key: Key) -> bool {
        self.lock().agenda.slots.get(key).is_some_and(|slot| slot.is_set)
    }

    /// Arms a timer, and returns whether that withdrew an expiry.
    #[inline]
    pub(crate) fn set(&self, key: Key, schedule: Schedule) -> Result<bool, Error> {
        let (period, window) = (nanos(schedule.period), nanos(schedule.window));
        let plan = Plan { due: self.resolve(schedule.due), period, window };
        Ok(self.arm(key, plan, || None)?.1.was_pending)
    }

    /// Arms a wait.
    pub(crate) fn watch(
        &self,
        key: Key,
        timeout: Option<Due>,
        watch: impl FnOnce() -> Watch,
    ) -> Result<(Arming, Withdrawn), Error> {
        let plan = Plan { due: timeout.map_or(NEVER, |due| self.resolve(due)), ..Plan::default() };
        self.arm(key, plan, || Some(Box::new(watch())))
    }

    #[inline]
    fn arm(
        &self,
        key: Key,
        plan: Plan,
        watch: impl FnOnce() -> Option<Box<Watch>>,
    ) -> Result<(Arming, Withdrawn), Error> {
        let mut state = self.lock();
        if !state.agenda.slots.contains_key(key) {
            return Err(Error::Closed);
        }
        if state.stopped {
            return Err(Error::Stopped);
        }
        let armed = state.agenda.arm(key, plan, watch());
        if plan.deadline() < state.alarm {
            state.alarm = 0;
            drop(state);
            self.0.changed.notify_one();
        }
        Ok(armed)
    }

    /// Ends a wait's arming with a signal, and says whether that gave it a call.
    pub(crate) fn signal(&self, arming: Arming) -> bool {
        self.lock().agenda.finish(arming, Outcome::Signalled)
    }

    /// Ends the thread. Nothing expires afterwards.
    pub(crate) fn stop(&self) {
        if !mem::replace(&mut self.lock().stopped, true) {
            self.0.changed.notify_one();
        }
    }

    /// Stops the thread and waits for it.
    pub(crate) fn join(&self) {
        self.stop();
        let thread = self.lock().thread.take();
        resume(thread.map_or(Ok(()), JoinHandle::join));
    }

    #[inline]
    fn resolve(&self, due: Due) -> u64 {
        match due {
            Due::After(delay) => self.now().saturating_add(nanos(delay)),
            Due::At(time) => nanos(time.saturating_duration_since(self.0.origin)),
        }
    }

    #[inline]
    fn now(&self) -> u64 {
        nanos(self.0.origin.elapsed())
    }

    fn run(&self) {
        let _folded = trace::internal();
        let mut state = self.lock();
        while !state.stopped {
            let next = state.agenda.expire(self.now()).filter(|&deadline| deadline < NEVER);
            state.alarm = next.unwrap_or(NEVER);
            state = match next {
                Some(deadline) => {
                    let left = Duration::from_nanos(deadline.saturating_sub(self.now()));
                    unpoisoned(self.0.changed.wait_timeout(state, left)).0
                }
                None => unpoisoned(self.0.changed.wait(state)),
            };
        }
    }
}

#[inline]
fn nanos(duration: Duration) -> u64 {
    duration.as_nanos().try_into().unwrap_or(NEVER)
}
