use super::MutexGuard;
use super::lock::{RawGuard, poisoned_if};
use crate::engine::{
    Access, Action, Fault, Gate, GateRef, Kind, Message, NEVER, Nameable, Object, ObjectId, Run,
    Site, ThreadId, Until,
};
use std::cell::RefCell;
use std::fmt;
use std::panic::Location;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{LockResult, PoisonError};
use std::time::{Duration, Instant};

/// [`std::sync::Condvar`]. In a run, any waiter may be the one woken, and a wait may end for no
/// reason.
///
/// ```
/// use replait::sync::{Condvar, Mutex};
///
/// let (ready, changed) = (Mutex::new(false), Condvar::new());
/// replait::thread::scope(|scope| {
///     scope.spawn(|| {
///         *ready.lock().unwrap() = true;
///         changed.notify_one();
///     });
///     drop(changed.wait_while(ready.lock().unwrap(), |ready| !*ready));
/// });
/// ```
#[derive(Default)]
pub struct Condvar {
    object: Object,
    real: std::sync::Condvar,
    orders_memory: AtomicBool,
}

/// Says whether a wait on a [`Condvar`] timed out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WaitTimeoutResult(bool);

impl WaitTimeoutResult {
    /// Whether the timeout ended the wait.
    #[must_use]
    pub fn timed_out(&self) -> bool {
        self.0
    }
}

type Timed<'a, T> = LockResult<(MutexGuard<'a, T>, WaitTimeoutResult)>;

impl Condvar {
    /// A condition variable with no waiters.
    #[must_use]
    pub const fn new() -> Self {
        let orders_memory = AtomicBool::new(false);
        Self { object: Object::new(), real: std::sync::Condvar::new(), orders_memory }
    }

    /// From now on a notification happens before the wake-up of the longest waiter, as in loom.
    #[doc(hidden)]
    pub fn order_memory(&self) {
        self.orders_memory.store(true, Relaxed);
    }

    fn waiters(&self, run: Run) -> Option<Rc<Waiters>> {
        self.orders_memory.load(Relaxed).then(|| run.shared())
    }

    /// Unlocks, waits to be notified, and locks again.
    #[track_caller]
    pub fn wait<'a, T>(&self, guard: MutexGuard<'a, T>) -> LockResult<MutexGuard<'a, T>> {
        let site = Location::caller();
        guard.through(|raw| self.sleep(raw, None, site, &mut false))
    }

    /// Waits for as long as `condition` holds.
    #[track_caller]
    pub fn wait_while<'a, T, F: FnMut(&mut T) -> bool>(
        &self,
        mut guard: MutexGuard<'a, T>,
        mut condition: F,
    ) -> LockResult<MutexGuard<'a, T>> {
        while condition(&mut guard) {
            guard = self.wait(guard)?;
        }
        Ok(guard)
    }

    /// [`wait`](Self::wait), for at most about `timeout`.
    #[track_caller]
    pub fn wait_timeout<'a, T>(&self, guard: MutexGuard<'a, T>, timeout: Duration) -> Timed<'a, T> {
        let (site, mut timed_out) = (Location::caller(), false);
        let result = guard.through(|raw| self.sleep(raw, Some(timeout), site, &mut timed_out));
        map(result, |guard| (guard, WaitTimeoutResult(timed_out)))
    }

    /// [`wait_timeout`](Self::wait_timeout), in milliseconds. `false` says that it timed out.
    #[deprecated = "replaced by `wait_timeout`"]
    #[track_caller]
    pub fn wait_timeout_ms<'a, T>(
        &self,
        guard: MutexGuard<'a, T>,
        ms: u32,
    ) -> LockResult<(MutexGuard<'a, T>, bool)> {
        let result = self.wait_timeout(guard, Duration::from_millis(ms.into()));
        map(result, |(guard, result)| (guard, !result.0))
    }

    /// Waits for as long as `condition` holds, but for at most about `timeout`.
    #[track_caller]
    pub fn wait_timeout_while<'a, T, F: FnMut(&mut T) -> bool>(
        &self,
        mut guard: MutexGuard<'a, T>,
        timeout: Duration,
        mut condition: F,
    ) -> Timed<'a, T> {
        let (elapsed, mut result) = (stopwatch(), WaitTimeoutResult(false));
        while condition(&mut guard) {
            let Some(left) = timeout.checked_sub(elapsed()).filter(|_| !result.0) else {
                return Ok((guard, WaitTimeoutResult(true)));
            };
            (guard, result) = self.wait_timeout(guard, left)?;
        }
        Ok((guard, WaitTimeoutResult(false)))
    }

    /// Wakes one waiter, if there is one.
    #[track_caller]
    pub fn notify_one(&self) {
        const NOTIFY: Action = Action::new("notify one on", "condvar", Access::Write);
        match Run::current() {
            Some(run) => self.notify(run, &NOTIFY, 1),
            None => self.real.notify_one(),
        }
    }

    /// Wakes all waiters.
    #[track_caller]
    pub fn notify_all(&self) {
        const NOTIFY: Action = Action::new("notify all on", "condvar", Access::Write);
        match Run::current() {
            Some(run) => self.notify(run, &NOTIFY, usize::MAX),
            None => self.real.notify_all(),
        }
    }

    #[track_caller]
    fn notify(&self, run: Run, action: &'static Action, count: usize) {
        let condvar = run.gate(&self.object, 0);
        let message = run.step(condvar, action, Location::caller(), NEVER, |gate| {
            if gate.wake(count) == 0 {
                gate.describe(|| "nobody waits".into());
                return None;
            }
            self.orders_memory.load(Relaxed).then(|| gate.message())
        });
        if let Some(message) = message {
            run.shared::<Waiters>().tell(condvar, count, &message);
        }
    }

    fn sleep<'a>(
        &self,
        guard: RawGuard<'a>,
        timeout: Option<Duration>,
        site: Site,
        timed_out: &mut bool,
    ) -> RawGuard<'a> {
        const WAIT: Action = Action::new("wait on", "condvar", Access::Write);
        const WAKE_UP: Action =
            Action::new("wake up on", "condvar", Access::Write).until(Until::Woken);
        let Some(run) = Run::current() else {
            return guard.through_real(|real| match timeout {
                None => self.real.wait(real).unwrap_or_else(PoisonError::into_inner),
                Some(timeout) => {
                    let result = self.real.wait_timeout(real, timeout);
                    let (real, result) = result.unwrap_or_else(PoisonError::into_inner);
                    *timed_out = result.timed_out();
                    real
                }
            });
        };
        if run.fault(Fault::SpuriousWake, "condvar", site) {
            return guard.unlocked(site, || {});
        }
        let gate = run.gate(&self.object, 0);
        let deadline = timeout.map_or(NEVER, |timeout| run.deadline(timeout));
        run.step(gate, &WAIT, site, NEVER, |gate| gate.enqueue());
        let waiters = self.waiters(run);
        waiters.iter().for_each(|waiters| waiters.enter(gate, run.thread()));
        guard.unlocked(site, || {
            *timed_out = run.step(gate, &WAKE_UP, site, deadline, |gate| {
                waiters.iter().for_each(|waiters| waiters.leave(gate));
                gate.timed_out()
            });
        })
    }
}

/// A run's waiters on the condition variables that order memory, longest first, each with what its
/// notifier knew. The gate's own clocks would also pass on what other notifiers knew, and hide races.
#[derive(Default)]
struct Waiters(RefCell<Vec<(GateRef, ThreadId, Option<Message>)>>);

impl Waiters {
    fn enter(&self, condvar: GateRef, thread: ThreadId) {
        self.0.borrow_mut().push((condvar, thread, None));
    }

    fn tell(&self, condvar: GateRef, count: usize, message: &Message) {
        let mut waiters = self.0.borrow_mut();
        let asleep = waiters.iter_mut().filter(|it| it.0 == condvar && it.2.is_none());
        asleep.take(count).for_each(|it| it.2 = Some(message.clone()));
    }

    fn leave(&self, gate: &mut Gate<'_>) {
        let (mut waiters, thread) = (self.0.borrow_mut(), gate.thread());
        let own = waiters.extract_if(.., |it| it.1 == thread);
        own.filter_map(|it| it.2).for_each(|message| gate.receive(&message));
    }
}

/// Tells the time since it was made. In a run, that takes no step.
fn stopwatch() -> impl Fn() -> Duration {
    let now = |run: Run| Duration::from_nanos(run.deadline(Duration::ZERO));
    let start = Run::current().map(|run| (run, now(run))).ok_or_else(Instant::now);
    move || match start {
        Ok((run, start)) => now(run) - start,
        Err(start) => start.elapsed(),
    }
}

fn map<T, U>(result: LockResult<T>, change: impl FnOnce(T) -> U) -> LockResult<U> {
    poisoned_if(result.is_err(), change(result.unwrap_or_else(PoisonError::into_inner)))
}

impl fmt::Debug for Condvar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.real.fmt(f)
    }
}

impl Nameable for Condvar {
    fn id(&self, run: Run) -> Option<ObjectId> {
        run.identify(&self.object, Kind::Gate, 0)
    }
}
