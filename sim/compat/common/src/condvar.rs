//! A condition variable whose waits never time out, as in both peers.

use crate::locks::{MutexGuard, map};
use crate::settings;
use replait::sync::{self, LockResult};
use std::time::Duration;

/// [`std::sync::Condvar`]. A wait times out only under `REPLAIT_STRICT`.
#[derive(Debug, Default)]
pub struct Condvar(sync::Condvar);

/// Says whether a wait on a [`Condvar`] timed out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WaitTimeoutResult(bool);

impl WaitTimeoutResult {
    /// Whether the timeout ended the wait.
    pub fn timed_out(&self) -> bool {
        self.0
    }
}

type Timed<'a, T> = LockResult<(MutexGuard<'a, T>, WaitTimeoutResult)>;

impl Condvar {
    /// A condition variable with no waiters.
    pub const fn new() -> Self {
        Self(sync::Condvar::new())
    }

    /// In loom a notification orders memory, which std does not promise.
    fn for_waiting(&self) -> &sync::Condvar {
        if !settings::is_strict() {
            self.0.order_memory();
        }
        &self.0
    }

    /// Unlocks, waits to be notified, and locks again.
    #[track_caller]
    pub fn wait<'a, T>(&self, guard: MutexGuard<'a, T>) -> LockResult<MutexGuard<'a, T>> {
        map(self.for_waiting().wait(guard.0), MutexGuard)
    }

    /// Waits for as long as `condition` holds.
    #[track_caller]
    pub fn wait_while<'a, T, F: FnMut(&mut T) -> bool>(
        &self,
        guard: MutexGuard<'a, T>,
        condition: F,
    ) -> LockResult<MutexGuard<'a, T>> {
        map(self.for_waiting().wait_while(guard.0, condition), MutexGuard)
    }

    /// [`wait`](Self::wait), with a timeout that counts only under `REPLAIT_STRICT`.
    #[track_caller]
    pub fn wait_timeout<'a, T>(&self, guard: MutexGuard<'a, T>, timeout: Duration) -> Timed<'a, T> {
        timed(self.for_waiting().wait_timeout(guard.0, settings::timeout(timeout)))
    }

    /// [`wait_while`](Self::wait_while), with a timeout that counts only under `REPLAIT_STRICT`.
    #[track_caller]
    pub fn wait_timeout_while<'a, T, F: FnMut(&mut T) -> bool>(
        &self,
        guard: MutexGuard<'a, T>,
        timeout: Duration,
        condition: F,
    ) -> Timed<'a, T> {
        timed(self.for_waiting().wait_timeout_while(guard.0, settings::timeout(timeout), condition))
    }

    /// Wakes one waiter, if there is one.
    #[track_caller]
    pub fn notify_one(&self) {
        self.0.notify_one();
    }

    /// Wakes all waiters.
    #[track_caller]
    pub fn notify_all(&self) {
        self.0.notify_all();
    }
}

fn timed<T>(
    result: LockResult<(sync::MutexGuard<'_, T>, sync::WaitTimeoutResult)>,
) -> Timed<'_, T> {
    map(result, |(guard, result)| (MutexGuard(guard), WaitTimeoutResult(result.timed_out())))
}
