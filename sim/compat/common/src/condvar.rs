//! A condition variable whose waits never time out, as in both peers.

use crate::settings;
use replait::sync::{LockResult, MutexGuard, PoisonError};
use std::time::Duration;

/// [`std::sync::Condvar`]. A wait times out only under `REPLAIT_STRICT`.
#[derive(Debug, Default)]
pub struct Condvar(replait::sync::Condvar);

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
        Self(replait::sync::Condvar::new())
    }

    /// Unlocks, waits to be notified, and locks again.
    #[track_caller]
    pub fn wait<'a, T>(&self, guard: MutexGuard<'a, T>) -> LockResult<MutexGuard<'a, T>> {
        self.0.wait(guard)
    }

    /// Waits for as long as `condition` holds.
    #[track_caller]
    pub fn wait_while<'a, T, F: FnMut(&mut T) -> bool>(
        &self,
        guard: MutexGuard<'a, T>,
        condition: F,
    ) -> LockResult<MutexGuard<'a, T>> {
        self.0.wait_while(guard, condition)
    }

    /// [`wait`](Self::wait), with a timeout that counts only under `REPLAIT_STRICT`.
    #[track_caller]
    pub fn wait_timeout<'a, T>(&self, guard: MutexGuard<'a, T>, timeout: Duration) -> Timed<'a, T> {
        timed(self.0.wait_timeout(guard, settings::timeout(timeout)))
    }

    /// [`wait_while`](Self::wait_while), with a timeout that counts only under `REPLAIT_STRICT`.
    #[track_caller]
    pub fn wait_timeout_while<'a, T, F: FnMut(&mut T) -> bool>(
        &self,
        guard: MutexGuard<'a, T>,
        timeout: Duration,
        condition: F,
    ) -> Timed<'a, T> {
        timed(self.0.wait_timeout_while(guard, settings::timeout(timeout), condition))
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
    result: LockResult<(MutexGuard<'_, T>, replait::sync::WaitTimeoutResult)>,
) -> Timed<'_, T> {
    let is_poisoned = result.is_err();
    let (guard, result) = result.unwrap_or_else(PoisonError::into_inner);
    let timed = (guard, WaitTimeoutResult(result.timed_out()));
    if is_poisoned { Err(PoisonError::new(timed)) } else { Ok(timed) }
}
